apiVersion: apps/v1
kind: Deployment
metadata:
  name: evalsure
  labels: {app.kubernetes.io/name: evalsure}
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: evalsure}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: evalsure}
    spec:
      # The drain, a wait in the queue, and the deadline.
      terminationGracePeriodSeconds: 260
      # A Service named evalsure would otherwise set EVALSURE_PORT to an address.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: evalsure}
      containers:
        - name: evalsure
          image: evalsure
          ports:
            - {name: http, containerPort: 8000}
          env:
            - name: EVALSURE_API_KEYS
              valueFrom:
                secretKeyRef: {name: evalsure, key: api-keys}
            # Requests keep coming for a moment after SIGTERM, until every node has heard.
            - {name: EVALSURE_DRAIN_SECONDS, value: "10"}
          resources:
            # The CPU limit sets the number of workers, and the memory limit their caps: 11Gi gives the full ones.
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
