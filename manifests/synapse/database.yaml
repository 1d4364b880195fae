domain: database
description: Tables, columns and rows in a local SQLite database, with a log of every change.

schemas:
  TableName:
    type: string
    description: The table's name, in any case. If you are not sure of it, call database.table.list first.
    examples: [tasks]
  ColumnName:
    type: string
    description: The column's name, in any case. If you are not sure of it, call database.table.describe first.
    examples: [status]
  NewName:
    type: string
    minLength: 1
    maxLength: 128
    description: A name in any script, which differs from the others by more than case.
  Description:
    type: string
    maxLength: 2000
    description: What it holds. An empty text removes the description.
    examples: [Work to do]
  ColumnType:
    type: string
    enum: [text, integer, number, boolean, date, json, choice]
    description: A date is ISO 8601, with or without a time. A choice column also needs choices.
  Choices:
    type: array
    minItems: 1
    maxItems: 1000
    uniqueItems: true
    items: { type: string, minLength: 1, maxLength: 200 }
    description: The allowed values of a choice column.
  NewColumn:
    type: object
    additionalProperties: false
    required: [name, type]
    properties:
      name: { $ref: NewName }
      type: { $ref: ColumnType }
      choices: { $ref: Choices }
      required: { type: boolean, description: Whether every row must have a value. }
      default: { description: The value of a row that gives none. }
      description: { $ref: Description }
  Column:
    type: object
    required: [name, type, required]
    properties:
      name: { type: string }
      type:
        type: string
        enum: [text, integer, number, boolean, date, json, choice, any]
        description: Only SQL makes a column of type any.
      choices: { type: array, items: { type: string } }
      required: { type: boolean }
      default: { description: The value of a row that gives none. }
      description: { type: string }
  Table:
    type: object
    required: [name, rowIdColumn, columns]
    properties:
      name: { type: string }
      description: { type: string }
      rowIdColumn:
        {
          type: [string, "null"],
          description: The field of a row that holds its rowId. A WITHOUT ROWID table has none.,
        }
      columns: { type: array, items: { $ref: Column } }
  TableSummary:
    type: object
    required: [name, rowCount]
    properties:
      name: { type: string }
      description: { type: string }
      rowCount: { type: integer }
  CountedTable:
    allOf:
      - $ref: Table
      - { type: object, required: [rowCount], properties: { rowCount: { type: integer } } }
  RowId:
    {
      type: integer,
      format: int64,
      description: "The row's id, as database.row.list or database.row.create gave it.",
      examples: [1],
    }
  Row: { type: object, additionalProperties: true, description: Values by column name. }
  Data:
    type: object
    additionalProperties: true
    description: Values by column name; null clears one. Give an integer past 2^53 as a string of digits.
    examples: [{ title: Ship }]
  Where:
    type: object
    additionalProperties: true
    description: >-
      Conditions by column name, which must all hold. A plain value means equality, and null means no value: {"status": "open"}.
      The operators are $eq, $ne, $gt, $gte, $lt, $lte, $in, $notIn, $contains and $startsWith: {"due": {"$lt": "2030-01-01"}}.
      $or and $and take a list of filters, and $not takes one.
    examples: [{ status: open }]
  Preview: { type: boolean, description: "Reports what would change, and changes nothing." }
  Params:
    type: [array, object]
    items: {}
    additionalProperties: true
    description: "The values to bind: a list for ? and ?1, or an object for :name. Never write a value into the SQL itself."
  Affected: { type: integer, description: How many rows were changed. }
  SideEffects:
    type: array
    description: The other rows that foreign keys or ON CONFLICT REPLACE changed, which affected does not count. Absent if there were none.
    items:
      type: object
      required: [tableName, change, affected]
      properties:
        tableName: { type: string }
        change: { type: string, enum: [deleted, updated] }
        affected: { $ref: Affected }
        rows:
          type: array
          items: { $ref: Row }
          description: In a preview, up to ten of that table's changed rows, as they are now.
  TableChange:
    type: object
    required: [affected, table]
    properties:
      affected: { type: integer, description: Always 1. }
      table: { $ref: Table }
  RowChange:
    type: object
    required: [affected, rowId, row]
    properties:
      affected: { $ref: Affected }
      rowId: { type: [integer, "null"], format: int64 }
      row: { $ref: Row }
      sideEffects: { $ref: SideEffects }
  BulkChange:
    type: object
    required: [affected]
    properties:
      affected:
        { type: integer, description: "How many rows were changed, or in a preview would be." }
      preview: { type: boolean, description: True if nothing was changed. }
      rows:
        {
          type: array,
          items: { $ref: Row },
          description: "In a preview, up to ten of the rows, as they would be written or deleted.",
        }
      sideEffects: { $ref: SideEffects }
  QueryResult:
    type: object
    required: [columns, rows, total, truncated]
    properties:
      columns: { type: array, items: { type: string } }
      rows: { type: array, items: { $ref: Row } }
      total: { type: integer, description: How many rows are in this reply. }
      truncated: { type: boolean, description: Whether the statement had more rows than these. }
  LogEntry:
    type: object
    required: [id, time, caller, capability, tableName, affected, details]
    properties:
      id: { type: integer }
      time: { $ref: Time }
      caller: { type: string }
      capability: { type: string }
      tableName:
        {
          type: [string, "null"],
          description: The table's name at the time. SQL has one only if it renames or drops a table.,
        }
      affected: { type: integer }
      details:
        type: object
        additionalProperties: true
        description: The call's arguments, and for one row its rowId and what it held before. Long arguments are left out.

capabilities:
  database.overview.get:
    description: Get every table with its columns and row count, and the latest changes. Start here to learn what the database holds.
    handler: true
    output:
      type: object
      required: [tables, views, recentChanges]
      properties:
        tables: { type: array, items: { $ref: CountedTable } }
        views:
          {
            type: array,
            items: { type: string },
            description: "The names of views, which database.sql.read can query.",
          }
        recentChanges: { type: array, items: { $ref: LogEntry } }

  database.table.list:
    description: List the tables, with their row counts. Call it first when a table's name may be ambiguous.
    handler: true
    output:
      type: object
      required: [rows, total]
      properties:
        rows: { type: array, items: { $ref: TableSummary } }
        total: { $ref: Total }

  database.table.describe:
    description: Describe a table's columns, with their types and allowed values. Call it first when a column's name may be ambiguous.
    handler: true
    positional: [tableName]
    input:
      tableName: { $ref: TableName, required: true }
    output: { $ref: CountedTable }

  database.table.create:
    description: >-
      Create a table. Each row gets a numeric id, in the field id (or rowId, if your own column id is not an integer).
      List the tables first, in case one already serves.
    handler: true
    mutates: true
    positional: [tableName]
    input:
      tableName: { $ref: NewName, required: true, examples: [tasks] }
      columns:
        type: array
        required: true
        maxItems: 500
        items: { $ref: NewColumn }
        description: The columns, in order.
        examples:
          [[{ name: title, type: text }, { name: status, type: choice, choices: [open, done] }]]
      description: { $ref: Description }
    output: { $ref: TableChange }

  database.table.update:
    description: Change a table's description, or add several columns at once. Describe the table first.
    handler: true
    mutates: true
    positional: [tableName]
    input:
      tableName: { $ref: TableName, required: true }
      description: { $ref: Description }
      addColumns:
        {
          type: array,
          minItems: 1,
          maxItems: 500,
          items: { $ref: NewColumn },
          description: Columns to add at the end.,
        }
    output: { $ref: TableChange }

  database.table.rename:
    description: Rename a table. Scheduled tasks that name it are not changed. List the tables first if the name may be ambiguous.
    handler: true
    mutates: true
    positional: [tableName, newName]
    input:
      tableName: { $ref: TableName, required: true }
      newName: { $ref: NewName, required: true, examples: [chores] }
    output: { $ref: TableChange }

  database.table.delete:
    description: Delete a table and all its rows, for good. It is refused if that would change another table's rows. List the tables first, to be sure of the name.
    handler: true
    mutates: true
    approved: An agent that makes tables must be able to remove them, and the change log records who did.
    positional: [tableName]
    input:
      tableName: { $ref: TableName, required: true }
    output:
      type: object
      required: [affected, deletedRows]
      properties:
        affected: { type: integer, description: Always 1. }
        deletedRows: { type: integer }

  database.column.create:
    description: Add a column to a table. Describe the table first, in case it already has one that serves.
    handler: true
    mutates: true
    positional: [tableName, columnName]
    input:
      tableName: { $ref: TableName, required: true }
      columnName: { $ref: NewName, required: true, examples: [notes] }
      type: { $ref: ColumnType, required: true }
      choices: { $ref: Choices }
      required:
        {
          type: boolean,
          description: Whether every row must have a value. A table with rows then needs a default.,
        }
      default:
        { description: "The value of the rows already there, and of any row that gives none." }
      description: { $ref: Description }
    output: { $ref: TableChange }

  database.column.update:
    description: >-
      Change a column's type, default or description, or whether it is required. A change that would lose a value is refused.
      Describe the table first.
    handler: true
    mutates: true
    positional: [tableName, columnName]
    input:
      tableName: { $ref: TableName, required: true }
      columnName: { $ref: ColumnName, required: true }
      type: { $ref: ColumnType }
      choices: { $ref: Choices }
      required: { type: boolean, description: Whether every row must have a value. }
      default: { description: The value of a new row that gives none; null removes it. }
      description: { $ref: Description }
    output: { $ref: TableChange }

  database.column.rename:
    description: Rename a column, keeping its values. Describe the table first if the name may be ambiguous.
    handler: true
    mutates: true
    positional: [tableName, columnName, newName]
    input:
      tableName: { $ref: TableName, required: true }
      columnName: { $ref: ColumnName, required: true }
      newName: { $ref: NewName, required: true, examples: [stage] }
    output: { $ref: TableChange }

  database.column.delete:
    description: Delete a column and its values, for good. Describe the table first, to be sure of the name.
    handler: true
    mutates: true
    approved: Reshaping a table is part of keeping it, and the change log records who did.
    positional: [tableName, columnName]
    input:
      tableName: { $ref: TableName, required: true }
      columnName: { $ref: ColumnName, required: true }
    output: { $ref: TableChange }

  database.choice_usage.get:
    description: Count how often each allowed value of a choice column is used. Describe the table first to find its choice columns.
    handler: true
    positional: [tableName, columnName]
    input:
      tableName: { $ref: TableName, required: true }
      columnName: { $ref: ColumnName, required: true }
    output:
      type: object
      required: [rows, total, unset]
      properties:
        rows:
          type: array
          items:
            {
              type: object,
              required: [value, count],
              properties: { value: { type: string }, count: { type: integer } },
            }
        total: { type: integer, description: How many allowed values there are. }
        unset: { type: integer, description: How many rows have no value. }

  database.choice.update:
    description: >-
      Replace the allowed values of a choice column. Leaving out a value that rows use is refused, unless renames moves them.
      Call database.choice_usage.get first.
    handler: true
    mutates: true
    positional: [tableName, columnName]
    input:
      tableName: { $ref: TableName, required: true }
      columnName: { $ref: ColumnName, required: true }
      choices: { $ref: Choices, required: true, examples: [[open, done]] }
      renames:
        type: object
        additionalProperties: { type: string }
        description: 'The new value for rows that hold an old one: {"done": "closed"}.'
    output: { $ref: TableChange }

  database.row.list:
    description: >-
      List a table's rows, filtered, ordered and in pages, with the total. Describe the table first if a column's name may be ambiguous.
    handler: true
    positional: [tableName]
    aliases: { where: where-json }
    paging: { style: cursor, argument: cursor, next: nextCursor, items: rows }
    input:
      tableName: { $ref: TableName, required: true }
      where: { $ref: Where }
      orderBy:
        type: [string, array]
        items: { type: string }
        maxItems: 10
        description: 'A column, or a list of them. Add " desc" for descending: "due desc". Ties, and rows by default, go by id.'
      columns:
        {
          type: array,
          minItems: 1,
          items: { type: string },
          description: "The columns to return, beside the id. By default all.",
        }
      limit: { $ref: Limit, default: 100 }
      offset: { $ref: Offset }
      cursor:
        type: string
        description: The last page's nextCursor, in place of offset. It keeps its place while rows are added and deleted.
    output:
      type: object
      required: [rows, total, nextCursor]
      properties:
        rows: { type: array, items: { $ref: Row } }
        total: { $ref: Total }
        nextCursor: { type: [string, "null"], description: Null on the last page. }

  database.row.count:
    description: Count a table's rows, or those that match a filter. Describe the table first if a column's name may be ambiguous.
    handler: true
    positional: [tableName]
    aliases: { where: where-json }
    input:
      tableName: { $ref: TableName, required: true }
      where: { $ref: Where }
    output: { type: object, required: [total], properties: { total: { type: integer } } }

  database.row.create:
    description: Add one row, and get it back with its rowId. Describe the table first to learn its columns.
    handler: true
    mutates: true
    positional: [tableName]
    input:
      tableName: { $ref: TableName, required: true }
      data: { $ref: Data, required: true }
    output: { $ref: RowChange }

  database.row.update:
    description: Change some values of one row, and keep the rest. List the rows first to find its rowId.
    handler: true
    mutates: true
    positional: [tableName, rowId]
    input:
      tableName: { $ref: TableName, required: true }
      rowId: { $ref: RowId, required: true }
      data: { $ref: Data, required: true }
    output: { $ref: RowChange }

  database.row.delete:
    description: Delete one row, and get back what it held. List the rows first to find its rowId.
    handler: true
    mutates: true
    approved: It removes one row by its id, and the change log keeps what the row held.
    positional: [tableName, rowId]
    input:
      tableName: { $ref: TableName, required: true }
      rowId: { $ref: RowId, required: true }
    output: { $ref: RowChange }

  database.rows.create:
    description: Add many rows, all or none. Describe the table first to learn its columns.
    handler: true
    mutates: true
    positional: [tableName]
    aliases: { data: rows }
    input:
      tableName: { $ref: TableName, required: true }
      data:
        type: array
        required: true
        minItems: 1
        maxItems: 100000
        items: { $ref: Data }
        description: The rows.
        examples: [[{ title: Plan }, { title: Ship }]]
      preview: { $ref: Preview }
    output:
      allOf:
        - $ref: BulkChange
        - type: object
          properties:
            rowIds:
              {
                type: array,
                items: { type: [integer, "null"], format: int64 },
                description: "The new rows' ids, in order.",
              }

  database.rows.update:
    description: Set values in every row that matches a filter, all or none. An empty filter is refused. Preview it first.
    handler: true
    mutates: true
    positional: [tableName]
    aliases: { where: where-json }
    input:
      tableName: { $ref: TableName, required: true }
      where: { $ref: Where, required: true }
      data: { $ref: Data, required: true }
      preview: { $ref: Preview }
    output: { $ref: BulkChange }

  database.rows.delete:
    description: Delete every row that matches a filter, all or none. An empty filter is refused. Preview it first.
    handler: true
    mutates: true
    approved: It needs a filter that says something, and can be previewed.
    positional: [tableName]
    aliases: { where: where-json }
    input:
      tableName: { $ref: TableName, required: true }
      where: { $ref: Where, required: true }
      preview: { $ref: Preview }
    output: { $ref: BulkChange }

  database.log.list:
    description: List the changes made to the database, newest first, with who made each. They are kept for 90 days by default.
    handler: true
    positional: [tableName]
    paging: { style: offset, argument: offset, items: rows }
    input:
      tableName:
        {
          type: string,
          description: "Only the changes to this table, those under its earlier names included.",
          examples: [tasks],
        }
      limit: { $ref: Limit, default: 50 }
      offset: { $ref: Offset }
    output:
      type: object
      required: [rows, total]
      properties:
        rows: { type: array, items: { $ref: LogEntry } }
        total: { $ref: Total }
        expired:
          type: integer
          description: How many older entries, of any table, were removed for their age. Absent if none were.

  database.sql.read:
    description: >-
      Run one SQLite SELECT, for joins and aggregates. It cannot change anything, and is stopped at a time limit.
      Booleans come back as 0 and 1, and json as text. Call database.overview.get first to learn the names.
    handler: true
    positional: [sql]
    input:
      sql:
        {
          type: string,
          required: true,
          maxLength: 1000000,
          description: One query.,
          examples: [SELECT count(*) AS n FROM tasks],
        }
      params: { $ref: Params }
      limit: { $ref: Limit, default: 1000 }
    output: { $ref: QueryResult }

  database.sql.execute:
    description: >-
      Run one SQLite statement that changes rows, tables, indexes or views. It is a transaction of its own, with a time limit.
      Prefer the row and column capabilities where they serve. Call database.overview.get first to learn the names.
    handler: true
    mutates: true
    risk: high
    reason: It runs any SQL, which can change or drop every table.
    positional: [sql]
    input:
      sql:
        {
          type: string,
          required: true,
          maxLength: 1000000,
          description: One statement.,
          examples: [CREATE INDEX by_status ON tasks (status)],
        }
      params: { $ref: Params }
      limit:
        {
          $ref: Limit,
          default: 1000,
          description: The most rows of a RETURNING clause to give back. It does not limit the change.,
        }
    output:
      allOf:
        - type: object
          required: [affected]
          properties:
            affected: { $ref: Affected }
            alsoAffected:
              type: integer
              description: How many more rows SQLite changed as a result, as through foreign keys. Absent if there were none.
        - $ref: QueryResult
