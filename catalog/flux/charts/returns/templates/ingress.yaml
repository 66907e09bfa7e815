apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: returns
spec:
  ingressClassName: nginx
  tls:
    - hosts: ['{{ .Values.host }}']
  rules:
    - host: '{{ .Values.host }}'
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: returns
                port:
                  number: 80
