# KEDA adds encoders as their queue in Redis grows.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: encoder
spec:
  scaleTargetRef:
    name: encoder
  # Never none, so that a lone page does not wait for a pod to start.
  minReplicaCount: 1
  maxReplicaCount: 16
  triggers:
    - type: redis
      metadata:
        # In full, since KEDA runs in a namespace of its own.
        address: redis.unstencil.svc:6379
        databaseIndex: "0"
        listName: encoder
        # One encoder for so many waiting messages, each of up to 64 pages.
        listLength: "20"
      authenticationRef:
        name: redis
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: redis
spec:
  secretTargetRef:
    - {parameter: password, name: unstencil, key: redis-password}
