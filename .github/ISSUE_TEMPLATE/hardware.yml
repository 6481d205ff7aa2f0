name: Hardware report
description: The result of `tfdml selftest` on your GPU, whether it passed or not
body:
  - type: textarea
    id: selftest
    attributes:
      label: Output of `tfdml selftest`
      description: It includes `tfdml info`, and leaves out your user name, host name and home folder.
      render: text
    validations:
      required: true
