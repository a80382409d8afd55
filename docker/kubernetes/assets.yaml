# Replicas on different nodes share this, so its storage class must offer ReadWriteMany.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: overcast-assets
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
