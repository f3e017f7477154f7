apiVersion: v1
kind: Service
metadata:
  name: evalsure
  labels: {app.kubernetes.io/name: evalsure}
spec:
  selector: {app.kubernetes.io/name: evalsure}
  ports:
    - {name: http, port: 80, targetPort: http}
