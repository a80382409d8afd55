#!/usr/bin/env bash
# Checks the compose files, and dry-runs the manifests against a kube-apiserver on loopback.
. tests/deploy/common.sh

compose() {
    docker-compose -f docker/compose.yaml "$@" config --quiet
}
OVERCAST_TOKEN=secret compose
OVERCAST_TOKEN=secret TLS_PEM=$scratch/tls.pem compose -f docker/compose.tls.yaml
! OVERCAST_TOKEN='' compose 2>/dev/null || fail "compose needs no token"

etcd_url=http://127.0.0.1:$(free_port)
etcd --data-dir "$scratch/etcd" --listen-client-urls "$etcd_url" --advertise-client-urls "$etcd_url" \
    --listen-peer-urls "http://127.0.0.1:$(free_port)" 2>"$scratch/etcd.log" &

port=$(free_port)
token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >"$scratch/tokens.csv"
openssl genrsa -out "$scratch/accounts.key" 2048
kube-apiserver --etcd-servers "$etcd_url" --bind-address 127.0.0.1 --secure-port "$port" \
    --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
    --cert-dir "$scratch/certificates" --token-auth-file "$scratch/tokens.csv" \
    --service-cluster-ip-range 10.96.0.0/24 --service-account-issuer https://localhost \
    --service-account-key-file "$scratch/accounts.key" \
    --service-account-signing-key-file "$scratch/accounts.key" 2>"$scratch/apiserver.log" &

kube() {
    kubectl --kubeconfig /dev/null --cache-dir "$scratch/cache" --server "https://127.0.0.1:$port" \
        --certificate-authority "$scratch/certificates/apiserver.crt" --token "$token" "$@"
}
wait_until kube get --raw /readyz
kube version
kube create namespace trial
kube label namespace trial pod-security.kubernetes.io/warn=restricted

dry_run() {
    kube apply --namespace trial --dry-run=server --validate=strict --warnings-as-errors -f -
}
kubectl kustomize docker/kubernetes >"$scratch/all.yaml"
dry_run <"$scratch/all.yaml"
for mistake in s/readinessProbe/readynessProbe/ 's/runAsNonRoot: true/runAsNonRoot: false/'; do
    ! sed "$mistake" "$scratch/all.yaml" | dry_run >/dev/null 2>&1 || fail "$mistake went unnoticed"
done
echo "The compose files and the manifests are valid."
