# `repro replay FILE` makes this test fail again.
recipe: 1
test: bus.TestSend
signature: 79f0ba97024e
message: 'bus_test.go:41: second frame never arrived'
causes:
  - kind: order
    name: bus.TestClose
    detail: fails in 6 of 6 with it, and in 0 of 6 without
driver: go
dir: .
target:
  - bus.TestSend
build_args:
  - -tags=slow
test_args:
  - -short
image: golang:1.26
profile:
  cores: "2"
  cpus: "0.5"
  order: shuffle
  umask: "077"
env:
  LogLevel: debug
after:
  - bus.TestClose
seed: 7
leftover:
  - bus/lock
commit: 0123456789abcdef0123456789abcdef01234567
patch: |
  diff --git a/a b/a
failed: 5
attempts: 6
