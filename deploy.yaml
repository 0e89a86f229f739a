skills: [skills]
environments:
  production:
    versions: ">=1.0.0"
