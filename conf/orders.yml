# The records of conf/kafka-to-parquet.conf, for events such as those in conf/sample/orders.jsonl.
parser:
  type: jsonl
  columns:
  - {name: id, type: long}
  - {name: time, type: timestamp, format: '%Y-%m-%dT%H:%M:%S%z'}
  - {name: country, type: string}
  - {name: amount, type: decimal, precision: 18, scale: 2}
  - name: items
    type: list
    element:
      type: string
