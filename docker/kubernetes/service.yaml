apiVersion: v1
kind: Service
metadata:
  name: overcast
spec:
  selector:
    app.kubernetes.io/name: overcast
  ports:
    - name: http
      port: 8000
      targetPort: http
