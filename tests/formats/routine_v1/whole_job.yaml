description: Remind each customer whose invoice is overdue
params: {pin: {secret: true}, tone: {default: Friendly, choices: [Friendly, Firm]}}
setup:
  - {command: type, target: PIN, text: "{{pin}}\n"}
cleanup:
  - {command: click, target: Cancel, optional: true}
interruptions:
  - {when: {text: An update is ready}, steps: [{command: click, target: Later}]}
steps:
  - {command: read_table, target: Invoice, into: invoices, path: invoices.csv}
  - command: for_each
    in: invoices
    as: row
    steps:
      - command: if
        when: {value: "{{row.Days}}", above: 30}
        then:
          - {command: call, routine: order.yaml, with: {customer: "{{row.Customer}}"}}
          - command: one_of
            cases:
              - {when: Sent, then: []}
              - {when: No address, then: [{command: stop, outcome: no address, fail: true}]}
  - {command: repeat, until: {gone: Pending}, max: 5, steps: [{command: click, target: Refresh}]}
