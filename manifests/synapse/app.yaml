name: synapse
version: 0.1.0
description: A local database and scheduler for an agent. Keep tables of rows, query them, and call capabilities on a schedule.

schemas:
  Limit: { type: integer, minimum: 1, maximum: 10000, description: The most rows to return. }
  Offset:
    {
      type: integer,
      minimum: 0,
      maximum: 1000000000000,
      description: How many rows to pass over first.,
    }
  Total: { type: integer, description: "How many rows match, on all pages together." }
  Time: { type: string, format: date-time }
