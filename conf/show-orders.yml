# Prints the table that conf/kafka-to-iceberg.conf fills in the sandbox.
in:
  type: iceberg
  table: shop.orders
  catalog: {warehouse: 'hdfs://127.0.0.1:18020/warehouse'}
filters:
- {type: row, where: "country = 'KR'"}
out:
  type: stdout
