# A nightly sweep. Apply kubernetes-rbac.yml to the same namespace first, and set the image and REPOSITORY.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: repro-sweep # the store, which each night builds on, and the caches
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 40Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: repro-sweep
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # a new finding fails the Job, and is no reason to run it again
      activeDeadlineSeconds: 3000
      template:
        spec:
          serviceAccountName: repro
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: sweep
              # It needs repro, git and your project's toolchain, with which repro fetches dependencies.
              image: registry.example.com/repro-with-toolchain
              env:
                - name: REPOSITORY
                  value: https://git.example.com/project.git
                - name: HOME
                  value: /data
              command:
                - sh
                - -ec
                - |
                  git clone --quiet -- "$REPOSITORY" /tmp/project
                  repro sweep -C /tmp/project --backend kubernetes --store /data/store --budget 30m --fail-on new
              resources:
                requests:
                  cpu: 500m
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: data
                  mountPath: /data
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: repro-sweep
