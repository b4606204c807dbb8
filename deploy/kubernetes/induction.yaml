# Learns wrappers and applies them. Learning holds a sample of parsed pages in memory.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: induction
spec:
  replicas: 1
  selector:
    matchLabels: {app: unstencil, component: induction}
  template:
    metadata:
      labels: {app: unstencil, component: induction}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: induction
          image: unstencil
          command: [unstencil, service, induction]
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
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
