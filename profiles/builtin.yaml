# The built-in profiles. A factor under `optional` is reported as not varied
# where it cannot be applied; any other is then an error.
- name: clean
  about: a hosted runner
  set: {cpus: 2, cores: 2}
  optional: [cores]
- name: starved
  about: half a CPU
  set: {cpus: 0.5}
- name: one-core
  about: a single visible core
  set: {cores: 1}
- name: musl
  about: Alpine's C library
  set: {libc: musl}
- name: old-glibc
  about: an older Debian
  set: {libc: old-glibc}
- name: new-glibc
  about: a newer Debian
  set: {libc: new-glibc}
- name: foreign
  about: a far time zone, decimal commas, private files
  set: {timezone: Pacific/Chatham, locale: de_DE.UTF-8, umask: "077"}
  optional: [timezone, locale]
- name: shuffled
  about: the whole package, in seeded order
  set: {order: shuffle, scope: package}
