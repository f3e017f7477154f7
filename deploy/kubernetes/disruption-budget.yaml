apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: evalsure
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: evalsure}
