# The signing key, checkpoints and the journal of erasures. Every pod must see the same ones.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: caseledger-home
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
