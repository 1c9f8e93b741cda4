# The service is headless, so that gRPC balances each call. The autoscaler sets the number of replicas.
apiVersion: v1
kind: Service
metadata:
  name: pagesift-filter
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: pagesift-filter}
  ports:
    - {name: grpc, port: 50053}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pagesift-filter
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: pagesift-filter}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pagesift-filter}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: filter
          image: pagesift:local
          args: [serve, filter, --listen, "0.0.0.0:50053", --differ-addr, "pagesift-differ:50052"]
          envFrom:
            - secretRef: {name: pagesift}
          ports:
            - {name: grpc, containerPort: 50053}
          readinessProbe:
            grpc: {port: 50053}
            periodSeconds: 2
          livenessProbe:
            grpc: {port: 50053}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: pagesift-filter
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: pagesift-filter}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
