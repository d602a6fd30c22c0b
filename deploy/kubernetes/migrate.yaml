apiVersion: batch/v1
kind: Job
metadata:
  name: caseledger-migrate
spec:
  backoffLimit: 6
  # A job cannot be changed, so it goes away before the next release is applied.
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: caseledger
          image: caseledger
          args: [migrate]
