# The service is headless, so that gRPC balances each call rather than each connection.
apiVersion: v1
kind: Service
metadata:
  name: pagesift-differ
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: pagesift-differ}
  ports:
    - {name: grpc, port: 50052}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pagesift-differ
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: pagesift-differ}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pagesift-differ}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: differ
          image: pagesift:local
          args: [serve, differ, --listen, "0.0.0.0:50052", --browser-addr, "pagesift-browser:50051"]
          envFrom:
            - secretRef: {name: pagesift}
          ports:
            - {name: grpc, containerPort: 50052}
          readinessProbe:
            grpc: {port: 50052}
            periodSeconds: 2
          livenessProbe:
            grpc: {port: 50052}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
