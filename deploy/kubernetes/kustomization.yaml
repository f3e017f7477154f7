# kubectl create secret generic evalsure --from-literal=api-keys=KEY1,KEY2
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, autoscaler.yaml, disruption-budget.yaml]
images:
  # Build the Dockerfile, push it, and name it here.
  - name: evalsure
    newName: registry.example.com/evalsure
    newTag: 0.1.0
