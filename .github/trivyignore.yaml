# Findings that .ci/scan-images lets pass. Each needs an id, a statement of why it cannot harm a sandbox, and an
# expired_at date (YYYY-MM-DD), after which it fails the scan again.
vulnerabilities: []
