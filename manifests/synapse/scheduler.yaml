domain: scheduler
description: Tasks that call a capability on a cron schedule, at an interval or once, while a server runs.

schemas:
  TaskId:
    type: string
    description: A task's id, such as task:1. If you are not sure of it, call scheduler.task.list first.
    examples: ["task:1"]
  TaskName:
    {
      type: string,
      minLength: 1,
      maxLength: 200,
      description: A name for people to know the task by.,
    }
  TaskCapability:
    type: string
    description: The id of the capability to call. scheduler.action_type.list gives those that a task may call.
    examples: [database.table.list]
  TaskArguments:
    { type: object, additionalProperties: true, description: The arguments to call it with. }
  Cron:
    type: string
    maxLength: 200
    description: 'A cron expression of five fields, or six with seconds first: "0 9 * * MON-FRI".'
    examples: ["0 9 * * *"]
  IntervalSeconds:
    {
      type: integer,
      minimum: 1,
      maximum: 315360000,
      description: The time from one run to the next.,
    }
  At:
    {
      type: string,
      description: 'One time to run at, in ISO 8601: "2030-01-01T09:00". Without an offset it is read in timeZone.',
    }
  TimeZone:
    {
      type: string,
      description: "The IANA time zone of cron and at, such as Europe/Madrid. A new task's default is UTC.",
    }
  WhenMissed:
    type: string
    enum: [run_once, skip]
    description: What to do about runs missed while no server ran. run_once, the default, makes one late run for them all.
  RunStatus:
    type: string
    enum: [running, succeeded, failed, missed, interrupted, postponed]
    description: >-
      An interrupted run's server stopped before it ended, so its call may or may not have been made.
      A postponed run met a busy server or store, changed nothing, and is tried again.
  Task:
    type: object
    required:
      [
        id,
        name,
        capability,
        arguments,
        timeZone,
        whenMissed,
        enabled,
        owner,
        nextRunAt,
        lastStatus,
        createdAt,
      ]
    properties:
      id: { type: string }
      name: { type: string }
      capability: { type: string }
      arguments: { $ref: TaskArguments }
      cron: { type: string }
      intervalSeconds: { type: integer }
      at: { $ref: Time }
      timeZone: { type: string }
      whenMissed: { $ref: WhenMissed }
      enabled: { type: boolean, description: A task disables itself after its last run. }
      disabledReason:
        type: string
        description: Present if the task was disabled because its owner's token was revoked.
      owner:
        {
          type: string,
          description: "The caller that last created, updated or enabled it, and whose rights bound it.",
        }
      nextRunAt: { type: [string, "null"], format: date-time }
      lastStatus: { anyOf: [{ $ref: RunStatus }, { type: "null" }] }
      createdAt: { $ref: Time }
  TaskChange:
    type: object
    required: [affected, taskId, task]
    properties:
      affected: { type: integer, description: Always 1. }
      taskId: { type: string }
      task: { $ref: Task }
  Run:
    type: object
    required: [id, taskId, status, scheduledAt, startedAt, finishedAt]
    properties:
      id: { type: string }
      taskId: { type: string }
      status: { $ref: RunStatus }
      scheduledAt: { $ref: Time }
      startedAt: { $ref: Time }
      finishedAt: { type: [string, "null"], format: date-time }
      isPrivate:
        type: boolean
        description: Present in place of the result or error of a run that was made as another caller.
      result:
        {
          description: "What the capability answered, or a note if that was over 16,000 characters.",
        }
      error:
        {
          type: object,
          required: [code, message],
          properties: { code: { type: string }, message: { type: string } },
        }

capabilities:
  scheduler.task.list:
    description: List the scheduled tasks, with when each runs next. Call it first when you are not sure of a task's id.
    handler: true
    paging: { style: offset, argument: offset, items: rows }
    input:
      enabled:
        {
          type: boolean,
          description: "Only the enabled tasks, or with false only the disabled ones.",
        }
      limit: { $ref: Limit, default: 100 }
      offset: { $ref: Offset }
    output:
      type: object
      required: [rows, total]
      properties:
        rows: { type: array, items: { $ref: Task } }
        total: { $ref: Total }

  scheduler.task.get:
    description: Get one task, with its schedule, its call and how its last run ended.
    handler: true
    positional: [taskId]
    input:
      taskId: { $ref: TaskId, required: true }
    output: { $ref: Task }

  scheduler.task.create:
    description: >-
      Schedule a call to a capability. Give exactly one of cron, intervalSeconds and at. The call is checked now, and later runs
      with no more rights than yours. Tasks fire only while a server runs. Call scheduler.action_type.list first.
    handler: true
    mutates: true
    input:
      name: { $ref: TaskName }
      capability: { $ref: TaskCapability, required: true }
      arguments: { $ref: TaskArguments }
      cron: { $ref: Cron }
      intervalSeconds: { $ref: IntervalSeconds }
      at: { $ref: At }
      timeZone: { $ref: TimeZone }
      whenMissed: { $ref: WhenMissed }
      enabled: { type: boolean, default: true, description: Whether it starts enabled. }
    output: { $ref: TaskChange }

  scheduler.task.update:
    description: >-
      Change a task's name, call or schedule, and keep the rest. A new cron, intervalSeconds or at replaces the old schedule.
      From then on it runs with no more rights than yours. Get the task first.
    handler: true
    mutates: true
    positional: [taskId]
    input:
      taskId: { $ref: TaskId, required: true }
      name: { $ref: TaskName }
      capability: { $ref: TaskCapability }
      arguments: { $ref: TaskArguments }
      cron: { $ref: Cron }
      intervalSeconds: { $ref: IntervalSeconds }
      at: { $ref: At }
      timeZone: { $ref: TimeZone }
      whenMissed: { $ref: WhenMissed }
    output: { $ref: TaskChange }

  scheduler.task.enable:
    description: Let a disabled task fire again, from now on and with no more rights than yours.
    handler: true
    mutates: true
    idempotent: true
    positional: [taskId]
    input:
      taskId: { $ref: TaskId, required: true }
    output: { $ref: TaskChange }

  scheduler.task.disable:
    description: Stop a task from firing, and keep it and its runs. A run that has begun will finish.
    handler: true
    mutates: true
    idempotent: true
    positional: [taskId]
    input:
      taskId: { $ref: TaskId, required: true }
    output: { $ref: TaskChange }

  # Hidden, since nobody has approved it: it would erase the record of what a task did.
  scheduler.task.delete:
    description: Delete a task and its runs.
    handler: true
    mutates: true
    positional: [taskId]
    input:
      taskId: { $ref: TaskId, required: true }
    output: { $ref: TaskChange }

  # Hidden, since it would let one caller make a call in another's name.
  scheduler.task.execute:
    description: Run a task now, outside its schedule.
    handler: true
    mutates: true
    risk: high
    reason: It makes the task's call at once, whatever that call does.
    exposed: false
    positional: [taskId]
    input:
      taskId: { $ref: TaskId, required: true }
    output: { $ref: Run }

  scheduler.run.list:
    description: List the runs of one task or of all, newest first, with the result or error of each that ran as you. The last 1,000 of each task are kept.
    handler: true
    positional: [taskId]
    paging: { style: offset, argument: offset, items: rows }
    input:
      taskId: { $ref: TaskId }
      status: { $ref: RunStatus }
      limit: { $ref: Limit, default: 50 }
      offset: { $ref: Offset }
    output:
      type: object
      required: [rows, total]
      properties:
        rows: { type: array, items: { $ref: Run } }
        total: { $ref: Total }

  scheduler.runtime.inspect:
    description: See whether a server is firing tasks, and what is running, overdue and next. Call it when a task did not fire.
    handler: true
    output:
      type: object
      required:
        [firing, servers, tasks, enabledTasks, overdueTasks, revokedTasks, runningRuns, nextRunAt]
      properties:
        firing: { type: boolean, description: Whether any server is running on this store. }
        servers:
          type: array
          items:
            type: object
            required: [host, pid, startedAt]
            properties:
              { host: { type: string }, pid: { type: integer }, startedAt: { $ref: Time } }
        tasks: { type: integer }
        enabledTasks: { type: integer }
        overdueTasks:
          {
            type: integer,
            description: "Tasks over 30 seconds late, since no server that may make their call is running.",
          }
        revokedTasks:
          type: integer
          description: Tasks that were disabled because their owner's token was revoked.
        runningRuns: { type: integer }
        nextRunAt: { type: [string, "null"], format: date-time }

  scheduler.action_type.list:
    description: List what a task of yours can do, as capability ids with their arguments. High-risk capabilities are never among them.
    handler: true
    output:
      type: object
      required: [rows, total]
      properties:
        rows:
          type: array
          items:
            type: object
            required: [id, mutates, destructive, requiredArguments, optionalArguments]
            properties:
              id: { type: string }
              mutates: { type: boolean }
              destructive: { type: boolean }
              requiredArguments: { type: array, items: { type: string } }
              optionalArguments: { type: array, items: { type: string } }
        total: { $ref: Total }
