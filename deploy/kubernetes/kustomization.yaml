# Needs a secret named caseledger, with CASELEDGER_DATABASE_URL and any other settings.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - home.yaml
  - migrate.yaml
  - api.yaml
  - worker.yaml
labels:
  - pairs:
      app.kubernetes.io/name: caseledger
    includeSelectors: true
images:
  - name: caseledger
    newName: registry.example.com/caseledger
    newTag: 0.1.0
patches:
  - path: pod.yaml
    target:
      kind: Deployment|Job
