name: Bug report
description: No GPU, a wrong result, a crash or a slow model
body:
  - type: markdown
    attributes:
      value: If TensorFlow sees no GPU, run `tfdml preflight` first. It gives the fix for most set-ups.
  - type: textarea
    id: problem
    attributes:
      label: What happened
      description: What you ran, what you expected, and the whole error message.
    validations:
      required: true
  - type: textarea
    id: script
    attributes:
      label: A short script that shows it
      description: Does it work with `DML_VISIBLE_DEVICES=-1`, which keeps TensorFlow on the CPU?
      render: python
  - type: textarea
    id: info
    attributes:
      label: Output of `tfdml info`
      description: It leaves out your user name, host name and home folder.
      render: text
    validations:
      required: true
