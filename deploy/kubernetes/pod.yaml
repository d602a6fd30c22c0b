# What the pods of the API, the worker and the migration have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-workload
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # Links would add variables that start with CASELEDGER_.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: caseledger
          envFrom:
            - secretRef:
                name: caseledger
          env:
            - name: CASELEDGER_METRICS_ADDRESS
              value: 0.0.0.0:9464
            # Named here so that a secret without it stops the pod, which would else start on SQLite.
            - name: CASELEDGER_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: caseledger
                  key: CASELEDGER_DATABASE_URL
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests:
              cpu: 250m
              memory: 512Mi
          volumeMounts:
            - name: home
              mountPath: /var/lib/caseledger
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: home
          persistentVolumeClaim:
            claimName: caseledger-home
        - name: scratch
          emptyDir: {}
