# Puts each page with its nearest template.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: indexer
spec:
  replicas: 1
  selector:
    matchLabels: {app: unstencil, component: indexer}
  template:
    metadata:
      labels: {app: unstencil, component: indexer}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: indexer
          image: unstencil
          command: [unstencil, service, indexer]
          envFrom:
            - configMapRef: {name: unstencil}
          env:
            - name: UNSTENCIL_STORE
              valueFrom:
                secretKeyRef: {name: unstencil, key: store}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: unstencil, key: redis-password}
            - name: UNSTENCIL_BROKER
              value: redis://:$(REDIS_PASSWORD)@redis:6379/0
          ports:
            - {name: metrics, containerPort: 9100}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
