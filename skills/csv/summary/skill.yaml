name: csv_summary
version: 1.0.0
description: Summarises a CSV table, with its row count and the range and mean of each numeric column.
tags: [data]
scope: []
input:
  type: object
  properties:
    table:
      type: string
      description: The CSV text, with a header row.
      maxLength: 1000000
    delimiter:
      type: string
      description: The character between cells.
      enum: [",", ";", "\t"]
      default: ","
  required: [table]
  additionalProperties: false
output:
  type: object
  properties:
    rows: {type: integer, minimum: 0, description: The number of rows below the header.}
    columns:
      type: array
      description: One entry for each column, in order.
      items:
        type: object
        properties:
          name: {type: string}
          filled: {type: integer, minimum: 0, description: The number of cells that are not blank.}
          min: {type: number}
          max: {type: number}
          mean: {type: number}
        required: [name, filled]
  required: [rows, columns]
