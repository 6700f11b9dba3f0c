# A nightly sweep. Add it to .gitlab-ci.yml, and give the project a pipeline schedule.
# Set the CI/CD variable SOURCE_OF_REPRO to the URL of a clone of repro.
sweep:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  # The image needs Go 1.27, git and make for repro, and your project's own toolchain.
  image: golang:1.27
  # The engine for the attempts. It needs a runner that allows privileged services.
  services:
    - name: docker:dind
      alias: docker
  variables:
    DOCKER_HOST: tcp://docker:2375
    DOCKER_TLS_CERTDIR: ""
    GIT_DEPTH: "0" # to see what changed since the last sweep
  timeout: 50m
  resource_group: repro-sweep # each night builds on the store of the last
  cache:
    key: repro-sweep
    paths: [.repro]
    when: always # a night with a new finding must be remembered too
  before_script:
    - git clone --depth 1 -- "$SOURCE_OF_REPRO" /tmp/repro
    - make -C /tmp/repro build
    - cp /tmp/repro/bin/repro* /usr/local/bin/
    - mkdir -p .git/info && printf '%s\n' /.repro /sweep.xml >> .git/info/exclude
  script:
    - repro sweep --store .repro --budget 30m --fail-on new --format junit > sweep.xml
  after_script:
    - test -s sweep.xml && repro show --store .repro && repro show --store .repro --format html > sweep.html
  artifacts:
    when: always
    paths: [sweep.html, .repro/recipes]
    reports:
      junit: sweep.xml
