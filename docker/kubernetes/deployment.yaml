apiVersion: apps/v1
kind: Deployment
metadata:
  name: overcast
spec:
  # No count of replicas: the autoscaler owns it.
  selector:
    matchLabels:
      app.kubernetes.io/name: overcast
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: overcast
    spec:
      automountServiceAccountToken: false
      # They would put the service's address into OVERCAST_* variables.
      enableServiceLinks: false
      # The drain, and then a request's 120 s.
      terminationGracePeriodSeconds: 150
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: overcast
      containers:
        - name: overcast
          image: overcast
          env:
            - name: OVERCAST_TOKEN_FILE
              value: /run/secrets/overcast/token
            - name: OVERCAST_ASSET_DIR
              value: /var/lib/overcast
            # Time for every node to stop routing to a pod that is ending.
            - name: OVERCAST_DRAIN_SECONDS
              value: "10"
          ports:
            - name: http
              containerPort: 8000
          # The port opens once the shaders are compiled.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          # Workers and threads follow the CPU limit.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: assets, mountPath: /var/lib/overcast}
            - {name: shaders, mountPath: /var/cache/overcast}
            - {name: token, mountPath: /run/secrets/overcast, readOnly: true}
      volumes:
        - name: assets
          persistentVolumeClaim:
            claimName: overcast-assets
        - name: shaders
          emptyDir:
            sizeLimit: 2Gi
        - name: token
          secret:
            secretName: overcast
            defaultMode: 0440
