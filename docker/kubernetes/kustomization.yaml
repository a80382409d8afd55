# kubectl create secret generic overcast --from-literal=token="$(openssl rand -hex 32)"
# kubectl apply -k docker/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - assets.yaml
  - deployment.yaml
  - scaling.yaml
  - service.yaml
images:
  - name: overcast
    newName: registry.example.com/overcast # where you pushed it
    newTag: latest
