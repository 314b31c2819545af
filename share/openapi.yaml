openapi: 3.1.0
info:
  title: Interlock
  version: "1"
  description: >-
    Changes to a network as transactions. `x-role` is the least role that may call an operation, and `x-confined`
    says whether a token that is confined to a region may, within that region. Any POST may carry an
    Idempotency-Key. Limits are in docs/api.md.
security: [{token: []}]

paths:
  /healthz:
    get:
      summary: Whether this server takes requests. A standby answers 503
      x-role: anyone
      x-confined: true
      security: []
      responses:
        "200":
          description: It does
          content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      summary: Counts of tasks and requests, for Prometheus
      x-role: viewer
      responses:
        "200": {description: The text format, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /:
    get:
      summary: The dashboard, as is every other path outside /api/
      x-role: anyone
      x-confined: true
      security: []
      responses:
        "200": {description: A page that holds no data, content: {text/html: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/status:
    get:
      summary: The server, and the size of the network
      x-role: viewer
      x-confined: true
      responses:
        "200": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/stop:
    post:
      summary: Stop the server. Tasks that are running end aborted or held
      x-role: admin
      responses:
        "200": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/openapi.json:
    get:
      summary: This document
      x-role: viewer
      x-confined: true
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/routes:
    get:
      summary: The routes that the server has, and who may call each
      x-role: viewer
      x-confined: true
      responses:
        "200":
          description: The routes
          content:
            application/json:
              schema:
                type: object
                required: [routes]
                properties:
                  routes: {type: array, items: {type: object}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/events:
    get:
      summary: Changes as they happen
      description: >-
        The event `task` has a Task, in its latest state, and `inventory` has the numbers of `devices`, `links` and
        `resources` that commits wrote. A comment comes every 5 s. Nothing is replayed: after connecting, read what
        you need.
      x-role: viewer
      x-confined: true
      responses:
        "200": {description: Server-sent events, content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/team:
    get:
      summary: The team's leader and workers. A lone workspace answers 400
      x-role: viewer
      responses:
        "200":
          description: The team
          content:
            application/json:
              schema:
                type: object
                required: [store, epoch, leader, workers, version]
                properties:
                  store: {type: string, description: "The database, without user or password"}
                  epoch: {type: integer, description: "Grows with each takeover"}
                  leader: {$ref: "#/components/schemas/Member"}
                  workers: {type: array, items: {$ref: "#/components/schemas/Member"}}
                  version: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/published:
    get:
      summary: The files of a team's version, by default the one in force
      x-role: admin
      parameters: [{name: version, in: query, schema: {type: integer}}]
      responses:
        "200":
          description: Its files
          content:
            application/json:
              schema:
                type: object
                required: [number, files]
                properties:
                  number: {type: integer}
                  files: {type: object, additionalProperties: {type: string}, description: "In hexadecimal"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/versions:
    get:
      summary: The published versions of a team's files. The last is in force
      x-role: viewer
      responses:
        "200":
          description: Oldest first
          content:
            application/json:
              schema:
                type: object
                required: [versions]
                properties:
                  versions: {type: array, items: {$ref: "#/components/schemas/Version"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Publish files, or those of an earlier version again
      x-role: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                files: {type: object, additionalProperties: {type: string}, description: "Content in hexadecimal, by path"}
                version: {type: integer, description: "In place of files"}
                allow_removals: {type: boolean, description: "Otherwise files that lack one in force are refused"}
                note: {type: string}
      responses:
        "200":
          description: The version in force
          content: {application/json: {schema: {$ref: "#/components/schemas/Version"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tokens:
    get:
      summary: List the tokens
      x-role: admin
      responses:
        "200":
          description: By name
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties:
                  tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Make a token
      x-role: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name, role]
              properties:
                name: {type: string}
                role: {$ref: "#/components/schemas/Role"}
                region: {type: string, description: "A pattern"}
                expires_in: {type: number, description: "Seconds"}
      responses:
        "200":
          description: The token, which cannot be shown again
          content:
            application/json:
              schema:
                type: object
                required: [name, role, token]
                properties:
                  name: {type: string}
                  role: {$ref: "#/components/schemas/Role"}
                  token: {type: string}
                  region: {type: string}
                  expires: {$ref: "#/components/schemas/Time"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tokens/{name}/revoke:
    post:
      summary: End a token, and all that stand for it
      x-role: admin
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: Its name
          content:
            application/json:
              schema:
                type: object
                required: [revoked]
                properties:
                  revoked: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/whoami:
    get:
      summary: Whose token this is
      x-role: viewer
      x-confined: true
      responses:
        "200":
          description: The sender
          content:
            application/json:
              schema:
                type: object
                required: [name, role]
                properties:
                  name: {type: string}
                  role: {$ref: "#/components/schemas/Role"}
                  region: {type: string}
                  expires: {$ref: "#/components/schemas/Time"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sign-in-codes:
    post:
      summary: Make a code that signs a browser in as the sender, once, within five minutes
      x-role: viewer
      x-confined: true
      responses:
        "200":
          description: Through the Unix socket, also an address on loopback
          content:
            application/json:
              schema:
                type: object
                required: [code]
                properties:
                  code: {type: string}
                  url: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sign-in:
    post:
      summary: Exchange a code for a token that lasts 12 hours, or until the server stops
      x-role: anyone
      x-confined: true
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [code]
              properties:
                code: {type: string}
      responses:
        "200":
          description: The token
          content:
            application/json:
              schema:
                type: object
                required: [token]
                properties:
                  token: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sign-out:
    post:
      summary: End the token that sign-in gave
      x-role: viewer
      x-confined: true
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/tasks:
    get:
      summary: List tasks, oldest first
      x-role: viewer
      x-confined: true
      parameters:
        - {name: open, in: query, schema: {type: string}, description: "If given, all that are waiting, running or held"}
        - {name: limit, in: query, schema: {type: integer}, description: "The latest this many: 1000, or up to 10000"}
        - {name: before, in: query, schema: {type: integer}, description: "Only those with a lower id"}
      responses:
        "200":
          description: A page. `next` is the `before` of the page of older tasks
          content:
            application/json:
              schema:
                type: object
                required: [tasks]
                properties:
                  tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
                  next: {type: integer}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Begin a task
      x-role: operator
      x-confined: true
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: string}
                arguments: {type: array, items: {type: string}, description: "For the audit trail"}
                dry_run: {type: boolean}
                urgent: {type: boolean}
                on_failure: {enum: [hold, rollback]}
                lock_timeout: {type: number, description: "Seconds"}
                failure_budget: {type: integer}
                assume_ended: {type: boolean}
                override_rules: {type: string, description: "The reason"}
                take_over: {type: integer, description: "A held task"}
                retry_of: {type: integer, description: "An aborted task, whose age it keeps"}
                expect: {type: array, items: {type: object}, description: "The effects of a dry run; all else is refused"}
                each: {type: integer, description: "Devices to a batch of a rollout"}
                over: {$ref: "#/components/schemas/Region"}
                follows: {type: integer, description: "The previous task of a rollout"}
                attach: {type: boolean, description: "It fails when this connection closes"}
                lease: {type: number, description: "It fails after this many seconds of silence"}
                environment: {$ref: "#/components/schemas/Environment"}
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}:
    get:
      summary: Report a task
      x-role: viewer
      x-confined: true
      parameters:
        - {$ref: "#/components/parameters/task"}
        - {$ref: "#/components/parameters/detail"}
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/renew:
    post:
      summary: Start a task's lease anew
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/commit:
    post:
      summary: Commit. The state says whether it did. May be repeated
      x-role: operator
      x-confined: true
      parameters:
        - {$ref: "#/components/parameters/task"}
        - {$ref: "#/components/parameters/detail"}
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/abort:
    post:
      summary: Abort. May be repeated
      x-role: operator
      x-confined: true
      parameters:
        - {$ref: "#/components/parameters/task"}
        - {$ref: "#/components/parameters/detail"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                kind: {type: string}
                message: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/cancel:
    post:
      summary: Stop anyone's task, or its rollback, once running operations have ended
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/rollback:
    post:
      summary: Run a held task's rollback plan
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Remedy"}}}}
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/release:
    post:
      summary: Accept a held task's devices as they are
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Remedy"}}}}
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/locks:
    get:
      summary: Who holds and who waits
      x-role: viewer
      responses:
        "200":
          description: The locks
          content:
            application/json:
              schema:
                type: object
                required: [holders, waiters, tree]
                properties:
                  holders: {type: array, items: {type: object}}
                  waiters: {type: array, items: {type: object}}
                  tree: {type: array, items: {type: object}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/tasks/{task}/regions:
    post:
      summary: Open a region. No lock is taken yet
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Region"}}}}
      responses:
        "200":
          description: Its number within the task
          content:
            application/json:
              schema:
                type: object
                required: [region]
                properties:
                  region: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/lock:
    post:
      summary: Lock several regions at once
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                read: {type: array, items: {type: integer}}
                write: {type: array, items: {type: integer}}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/function:
    post:
      summary: Look a function up
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [function]
              properties:
                function: {type: string}
      responses:
        "200":
          description: How it is undone
          content:
            application/json:
              schema:
                type: object
                required: [kind]
                properties:
                  kind: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/get:
    post:
      summary: Read an attribute, or all
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [region]
              properties:
                region: {type: integer}
                attribute: {type: string}
                links: {type: boolean}
      responses:
        "200":
          description: By device, or a list of links, each with `value`
          content:
            application/json:
              schema:
                type: object
                required: [values]
                properties:
                  values: {}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/set:
    post:
      summary: Write an attribute
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [region, attribute]
              properties:
                region: {type: integer}
                attribute: {type: string}
                links: {type: boolean}
                value: {description: "For all. Null unsets"}
                values: {description: "In place of value, shaped as get gives them"}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/add:
    post:
      summary: Add devices, or a link
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [region]
              properties:
                region: {type: integer}
                devices: {type: object, additionalProperties: {type: object}, description: "Attributes by name"}
                link: {$ref: "#/components/schemas/Link"}
                attributes: {type: object, description: "The link's"}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/remove:
    post:
      summary: Remove devices with their links, or a link
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [region]
              properties:
                region: {type: integer}
                devices: {type: array, items: {type: string}, description: "By default, all"}
                link: {$ref: "#/components/schemas/Link"}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/rename:
    post:
      summary: Rename a device
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [region, name, to]
              properties:
                region: {type: integer}
                name: {type: string}
                to: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/apply:
    post:
      summary: Run a device function
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [region, function]
              properties:
                region: {type: integer}
                function: {type: string}
                arguments: {type: object}
                timeout: {type: number, description: "Seconds"}
                atomic: {type: boolean}
      responses:
        "200":
          description: By device, with `error` if it failed
          content:
            application/json:
              schema:
                type: object
                required: [results, failures]
                properties:
                  results: {type: object, additionalProperties: {type: string}}
                  failures: {type: object, additionalProperties: {type: string}}
                  error: {$ref: "#/components/schemas/Fault"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/config:
    post:
      summary: Read or edit config trees
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [region, operation]
              properties:
                region: {type: integer}
                operation: {enum: [get, merge, replace, delete]}
                path: {type: string}
                value: {description: "RFC 7951 data, or text of JSON or XML"}
                values: {type: object, description: "In place of value, by device"}
                xml: {type: boolean}
                source: {type: string, description: "The data's name in messages"}
      responses:
        "200":
          description: By device, for get
          content:
            application/json:
              schema:
                type: object
                required: [values]
                properties:
                  values: {type: object}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tasks/{task}/import:
    post:
      summary: Merge a source into the inventory
      x-role: admin
      parameters: [{$ref: "#/components/parameters/task"}]
      requestBody:
        description: As `interlock inventory import` encodes it. Other programs add devices with /add.
        content: {application/octet-stream: {}}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/inventory:
    get:
      summary: The committed devices, in the order of their names, and the links among them
      x-role: viewer
      x-confined: true
      parameters:
        - {name: pattern, in: query, schema: {type: string}, description: "Only the devices that match"}
        - {name: where, in: query, schema: {type: array, items: {type: string}}, description: "NAME=VALUE"}
        - {name: group, in: query, schema: {type: array, items: {type: string}}, description: "Only the devices in each"}
        - {name: limit, in: query, schema: {type: integer}, description: "Devices to a page. By default, all"}
        - {name: after, in: query, schema: {type: string}, description: "Only those whose names follow this"}
      responses:
        "200":
          description: A page has the links that start on it. `next` is the `after` of the next
          content:
            application/json:
              schema:
                type: object
                required: [devices, links]
                properties:
                  devices: {type: array, items: {$ref: "#/components/schemas/Device"}}
                  links: {type: array, items: {$ref: "#/components/schemas/Link"}}
                  next: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/devices/{device}/history:
    get:
      summary: The steps of each task that wrote to a device
      x-role: viewer
      x-confined: true
      parameters: [{$ref: "#/components/parameters/device"}]
      responses:
        "200":
          description: Oldest first
          content:
            application/json:
              schema:
                type: object
                required: [history]
                properties:
                  history: {type: array, items: {type: object}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/exec:
    post:
      summary: Run a function that only reads, with no lock
      x-role: operator
      x-confined: true
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [devices, function]
              properties:
                devices: {$ref: "#/components/schemas/Region"}
                function: {type: string}
                arguments: {type: object}
                timeout: {type: number, description: "Seconds"}
                environment: {$ref: "#/components/schemas/Environment"}
      responses:
        "200":
          description: Each has `name`, `outcome`, `output` and `message`
          content:
            application/json:
              schema:
                type: object
                required: [devices]
                properties:
                  devices: {type: array, items: {type: object}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/rules:
    get:
      summary: How each global rule stands in the committed state
      x-role: viewer
      responses:
        "200":
          description: The rules
          content:
            application/json:
              schema:
                type: object
                required: [holds, rules]
                properties:
                  holds: {type: boolean}
                  rules: {type: array, items: {type: object}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sim/{device}:
    get:
      summary: A simulated device's own state
      x-role: viewer
      x-confined: true
      parameters: [{$ref: "#/components/parameters/device"}]
      responses:
        "200": {$ref: "#/components/responses/Simulated"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sim/{device}/faults:
    post:
      summary: Make a simulated device misbehave
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/device"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [function]
              properties:
                function: {type: string}
                times: {type: integer}
                unreachable: {type: boolean}
                delay: {type: number, description: "Seconds"}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sim/{device}/edit:
    post:
      summary: Change a simulated device as if by hand
      x-role: operator
      x-confined: true
      parameters: [{$ref: "#/components/parameters/device"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [attributes]
              properties:
                attributes: {type: object}
      responses:
        "200": {$ref: "#/components/responses/Simulated"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/tasks/{task}/steps:
    get:
      summary: A page of a task's steps, whose size does not grow with the task's
      x-role: viewer
      x-confined: true
      parameters:
        - {$ref: "#/components/parameters/task"}
        - {name: from, in: query, schema: {type: integer}, description: "The first step"}
        - {name: containing, in: query, schema: {type: string}, description: "Only devices and records whose names contain this"}
      responses:
        "200":
          description: Up to 100 steps. Each counts its devices by outcome, and lists 20, those that went wrong first
          content:
            application/json:
              schema:
                type: object
                required: [steps]
                properties:
                  steps: {type: array, items: {type: object, required: [step, role, op, outcomes, device_count, devices, change_count, changes]}}
                  next: {type: integer, description: "The `from` of the next page"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/overview:
    get:
      summary: How many devices have each mark, and the first 20 that have drifted
      x-role: viewer
      x-confined: true
      responses:
        "200":
          description: The counts
          content:
            application/json:
              schema:
                type: object
                required: [workspace, devices, held, locked, drained, drifted, drift]
                properties:
                  workspace: {type: string}
                  devices: {type: integer}
                  held: {type: integer}
                  locked: {type: integer}
                  drained: {type: integer}
                  drifted: {type: integer}
                  drift: {type: array, items: {$ref: "#/components/schemas/Drift"}}
                  checked: {type: integer, description: "How many have been compared with the store"}
                  drift_checked: {$ref: "#/components/schemas/Time", description: "The oldest of those checks"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/topology:
    get:
      summary: One level of the network, as at most 150 groups or devices and 4,000 edges
      x-role: viewer
      x-confined: true
      parameters:
        - {name: by, in: query, schema: {type: string}, description: "An attribute to group by before names"}
        - {name: at, in: query, schema: {type: string}, description: "Open the groups that hold this device"}
        - {name: depth, in: query, schema: {type: integer}, description: "But only so many"}
        - {name: pattern, in: query, schema: {type: string}, description: "With `mark`: what each node counts as `matches`"}
        - {name: mark, in: query, schema: {$ref: "#/components/schemas/Mark"}}
        - {name: layer, in: query, schema: {type: integer}, description: "Say which edges between devices it uses"}
        - {name: locate, in: query, schema: {type: string}, description: "A device whose node to give; may be repeated"}
      responses:
        "200":
          description: The map
          content:
            application/json:
              schema:
                type: object
                required: [trail, nodes, edges, layers, located]
                properties:
                  trail: {type: array, items: {type: object, required: [label, first]}}
                  nodes: {type: array, items: {type: object, required: [label, first, group, devices, held, locked, drained, drifted]}}
                  edges: {type: array, items: {type: object, required: [a, z, links]}}
                  layers: {type: integer, description: "How many routing layers the devices shown have"}
                  located: {type: array, items: {type: [integer, "null"]}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/paths:
    get:
      summary: The way between two routers in each deployed layer or, with none, a shortest over the links
      x-role: viewer
      x-confined: true
      parameters:
        - {name: from, in: query, required: true, schema: {type: string}}
        - {name: to, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: Each has `hops` of `device` and `port`, its `layer`, and a `problem` if it stops short
          content:
            application/json:
              schema:
                type: object
                required: [paths]
                properties:
                  paths: {type: array, items: {type: object, required: [hops]}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/devices:
    get:
      summary: The devices that match, in counting order (sw2 before sw10)
      x-role: viewer
      x-confined: true
      parameters:
        - {name: pattern, in: query, schema: {type: string}}
        - {name: mark, in: query, schema: {$ref: "#/components/schemas/Mark"}}
        - {name: after, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer}, description: "100 by default"}
      responses:
        "200":
          description: How many, and a page of them
          content:
            application/json:
              schema:
                type: object
                required: [count, devices]
                properties:
                  count: {type: integer}
                  devices: {type: array, items: {type: object, required: [name, marks]}}
                  next: {type: string, description: "The `after` of the next page"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/devices/{device}:
    get:
      summary: One device as committed, and who has locked it
      x-role: viewer
      x-confined: true
      parameters:
        - {$ref: "#/components/parameters/device"}
      responses:
        "200":
          description: The device, with its first 1,000 links and 100 locks
          content:
            application/json:
              schema:
                type: object
                required: [name, attributes, marks, pushed, link_count, links, locks]
                properties:
                  name: {type: string}
                  attributes: {type: object}
                  marks: {type: array, items: {$ref: "#/components/schemas/Mark"}}
                  drift: {$ref: "#/components/schemas/Drift"}
                  unresolved: {type: object}
                  config: {type: object, description: "RFC 7951"}
                  pushed: {type: array, items: {type: string}}
                  link_count: {type: integer}
                  links: {type: array, items: {type: object, required: [port, peer, peer_port, attributes]}}
                  locks: {type: array, items: {type: object, required: [task, mode, held]}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/drift/check:
    post:
      summary: Compare devices with the store, by default all that the token may see
      x-role: operator
      x-confined: true
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                devices: {$ref: "#/components/schemas/Region"}
      responses:
        "200":
          description: How many devices were found each way
          content:
            application/json:
              schema:
                type: object
                required: [in_sync, drifted, unreadable]
                properties:
                  in_sync: {type: integer}
                  drifted: {type: integer}
                  unreadable: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/plans:
    get:
      summary: The last 50 plans that were solved since the server started
      x-role: viewer
      x-confined: true
      responses:
        "200":
          description: Newest first, without their steps
          content:
            application/json:
              schema:
                type: object
                required: [plans]
                properties:
                  plans: {type: array, items: {$ref: "#/components/schemas/Plan"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Observe the network and solve a task, which changes nothing
      x-role: operator
      x-confined: true
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [source]
              properties:
                source: {type: string, description: "SFp of up to 1 MB, with no #include"}
                name: {type: string}
      responses:
        "200":
          description: The plan, or what is wrong with the source
          content:
            application/json:
              schema: {oneOf: [{$ref: "#/components/schemas/Plan"}, {$ref: "#/components/schemas/Diagnostics"}]}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/plans/check:
    post:
      summary: Look for errors in a task, as `plan check` does
      x-role: viewer
      x-confined: true
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [source]
              properties:
                source: {type: string}
      responses:
        "200":
          description: None, or the first
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Diagnostics"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/plans/{plan}:
    get:
      summary: A plan, and how far it has got
      x-role: viewer
      x-confined: true
      parameters:
        - {$ref: "#/components/parameters/plan"}
        - {name: from, in: query, schema: {type: integer}, description: "The id of the first of up to 1,000 steps"}
      responses:
        "200":
          description: The plan
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Plan"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/plans/{plan}/run:
    post:
      summary: Approve a plan
      description: >-
        It runs once, with the caller's name, role and region, and goes on after the answer. It stops before its first
        step if the network or the steps now differ, and after any failure.
      x-role: operator
      x-confined: true
      parameters:
        - {$ref: "#/components/parameters/plan"}
      responses:
        "200":
          description: The plan, which has begun to run
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Plan"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/plans/{plan}/stop:
    post:
      summary: Stop a plan. Its running tasks are rolled back, and earlier waves stay
      x-role: operator
      x-confined: true
      parameters:
        - {$ref: "#/components/parameters/plan"}
      responses:
        "200":
          description: The plan
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Plan"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/p4/cost:
    post:
      summary: The cost of a P4 program, as `p4 cost` gives it
      x-role: viewer
      x-confined: true
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [files, program]
              properties:
                files: {type: object, additionalProperties: {type: string}, description: "By relative path; 4 MB in all"}
                program: {type: string, description: "The main one among them"}
                traffic: {type: string, description: "The text of a profile"}
                target: {type: string, description: "One of Interlock's own"}
                line_rate: {type: string}
                clock: {type: string}
                part: {type: string}
                by: {enum: [worst, mean]}
                frame_size: {type: [string, number]}
                budget: {type: [string, number]}
                cache_miss: {type: [string, number]}
      responses:
        "200":
          description: The fields in docs/p4-cost.md, or what is wrong with the program
          content:
            application/json:
              schema: {oneOf: [{type: object, required: [best, worst, average, stages, worst_path]}, {$ref: "#/components/schemas/Diagnostics"}]}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/packages:
    post:
      summary: Load and unload packages
      x-role: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                load: {type: array, items: {type: object}, description: "Each has folder, and files: text by path"}
                unload: {type: array, items: {type: string}}
                dry_run: {type: boolean}
                environment: {$ref: "#/components/schemas/Environment"}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/services/{subject}:
    get:
      summary: Ask about services and their data
      x-role: viewer
      parameters:
        - {name: subject, in: path, required: true, schema: {type: string}, description: "See docs/services-api.md"}
        - {name: path, in: query, schema: {type: string}, description: "An instance, or any node"}
        - {name: limit, in: query, schema: {type: integer}, description: "Of instances"}
        - {name: offset, in: query, schema: {type: integer}}
        - {name: status, in: query, schema: {type: string}}
        - {name: match, in: query, schema: {type: string}, description: "Text that an instance's path holds"}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Change services and their data
      x-role: operator
      parameters:
        - {name: subject, in: path, required: true, schema: {type: string}, description: "See docs/services-api.md"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                path: {type: string}
                data: {description: "RFC 7951 data, or text of JSON or XML"}
                value: {type: string}
                dry_run: {type: boolean}
                wait: {type: boolean, description: "Until no stage can advance, which is the default"}
                within: {type: integer, description: "A running task, of which an edit becomes part"}
                at_once: {type: boolean, description: "Commit on its own all the same"}
                lock_timeout: {type: number, description: "Seconds"}
                environment: {$ref: "#/components/schemas/Environment"}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    task: {name: task, in: path, required: true, schema: {type: integer}}
    device: {name: device, in: path, required: true, schema: {type: string}}
    plan: {name: plan, in: path, required: true, schema: {type: string}}
    detail: {name: detail, in: query, schema: {enum: [summary, outcomes, steps]}}
  responses:
    Error:
      description: The request failed
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {$ref: "#/components/schemas/Fault"}}}
    Object: {description: Done, content: {application/json: {schema: {type: object}}}}
    Task: {description: The task, content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}}
    Status:
      description: The server
      content:
        application/json:
          schema:
            type: object
            required: [pid, workspace, devices, links]
            properties:
              pid: {type: integer}
              workspace: {type: string}
              on_demand: {type: boolean}
              devices: {type: integer}
              links: {type: integer}
    Simulated:
      description: Its state
      content:
        application/json:
          schema:
            type: object
            required: [drained, attributes, config, calls]
            properties:
              drained: {type: boolean}
              attributes: {type: object}
              config: {type: object}
              calls: {type: array, items: {type: string}}
  schemas:
    Time: {type: string, format: date-time}
    Role: {enum: [viewer, operator, admin]}
    Environment:
      description: Where secrets and the ssh agent are looked up. Taken only from the Unix socket, and never stored.
      type: object
      additionalProperties: {type: string}
    Fault:
      type: object
      required: [kind, message]
      properties:
        kind: {enum: [input, not-found, unauthorized, forbidden, rate-limited, unavailable, failed, refused, retry, held]}
        message: {type: string}
    Member:
      type: object
      required: [host, pid]
      properties:
        host: {type: string}
        pid: {type: integer}
        url: {type: string, description: "Where a server listens"}
        region: {type: string, description: "A worker's pattern"}
        leaving: {type: boolean, description: "A worker that is finishing its last operations"}
    Version:
      type: object
      required: [number, digest, author, published, note]
      properties:
        number: {type: integer}
        digest: {type: string}
        author: {type: string}
        published: {$ref: "#/components/schemas/Time"}
        note: {type: string}
        paths: {type: object, description: "After publishing: the lists added, changed and removed"}
        changed: {type: boolean, description: "After publishing: false if these files were in force already"}
    Token:
      additionalProperties: false
      type: object
      required: [name, role, created, created_by]
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        region: {type: string}
        expires: {$ref: "#/components/schemas/Time"}
        created: {$ref: "#/components/schemas/Time"}
        created_by: {type: string}
    Region:
      type: object
      properties:
        pattern: {type: string, description: "Matches whole names"}
        names: {type: array, items: {type: string}, description: "In place of a pattern"}
        where: {type: object, description: "Only devices with these attributes"}
        groups: {type: array, items: {type: string}}
        snapshot: {type: boolean, description: "Read the committed state, with no lock"}
        create: {type: boolean, description: "The devices need not exist yet"}
    Device:
      additionalProperties: false
      type: object
      required: [name, attributes]
      properties:
        name: {type: string}
        attributes: {type: object}
        sync: {enum: [out-of-sync, unknown]}
        unresolved: {type: object, additionalProperties: {type: string}}
    Link:
      type: object
      required: [a_end, z_end]
      properties:
        a_end: {type: string}
        a_port: {type: string}
        z_end: {type: string}
        z_port: {type: string}
        index: {type: integer, description: "Tells apart parallel links without port names"}
        attributes: {type: object}
    Mark: {enum: [held, locked, drained, drifted], description: "A device that a held task has locked is only `held`"}
    Drift:
      type: object
      required: [state]
      properties:
        name: {type: string}
        state: {enum: [drifted, out-of-sync, unknown], description: "As a check found it, or a release left it"}
        checked: {$ref: "#/components/schemas/Time"}
        difference: {type: string}
    Diagnostics:
      type: object
      required: [diagnostics]
      properties:
        diagnostics: {type: array, items: {type: object, required: [line, column, message]}}
    Plan:
      type: object
      required: [id, name, state, author, created, step_count, steps_done, waves]
      properties:
        id: {type: string}
        name: {type: string}
        state: {enum: [solved, unsolvable, unknown, running, reached, stopped]}
        author: {type: string}
        created: {$ref: "#/components/schemas/Time"}
        approver: {type: string}
        step_count: {type: integer}
        steps_done: {type: integer}
        waves: {type: integer}
        source: {type: string}
        reason: {type: string, description: "Why there is no plan, or why it stopped"}
        blame: {type: object}
        obstacle: {type: string, description: "Why a solved plan cannot be run"}
        steps: {type: array, description: "With `device`, `calls` and `sets`, and `task` and `state` once begun"}
        calls: {type: object, description: "How often each function will run"}
        next: {type: integer}
    Remedy:
      type: object
      properties:
        devices: {$ref: "#/components/schemas/Region"}
        assume_ended: {type: boolean}
        skip_irreversible: {type: boolean}
        override_rules: {type: string, description: "The reason"}
        environment: {$ref: "#/components/schemas/Environment"}
    Undo:
      type: object
      required: [op, devices]
      properties:
        op: {type: string}
        devices: {type: array, items: {type: string}}
        step: {type: integer}
    Task:
      additionalProperties: false
      type: object
      required: [id, state, name, user, created, rollback]
      properties:
        id: {type: integer}
        state: {enum: [waiting, running, held, committed, aborted, rolled-back, released]}
        name: {type: string}
        arguments: {type: array, items: {type: string}}
        user: {type: string}
        confined_to: {type: string, description: "The region of the token that began it"}
        library: {type: string, description: "Names the functions and templates that it began with"}
        dry_run: {type: boolean}
        urgent: {type: boolean}
        created: {$ref: "#/components/schemas/Time"}
        locked: {$ref: "#/components/schemas/Time", description: "Its first lock"}
        ended: {$ref: "#/components/schemas/Time"}
        since: {$ref: "#/components/schemas/Time", description: "Its age, which a retry keeps"}
        failure: {$ref: "#/components/schemas/Fault", description: "Unless it committed whole, or was a dry run that went through"}
        failures: {type: array, items: {type: object}, description: "The first 100 devices that failed"}
        locks: {type: array, items: {type: object}, description: "The first 100"}
        rollback: {type: array, items: {$ref: "#/components/schemas/Undo"}, description: "The plan of a held task"}
        irreversible: {type: array, items: {$ref: "#/components/schemas/Undo"}}
        setback: {type: string, description: "Why its last rollback stopped"}
        waits_for: {type: array, items: {type: object}}
        rule: {type: string, description: "The rule that it waits on"}
        progress: {type: object}
        tolerated: {type: array, items: {type: string}}
        batch: {type: object}
        takes_over: {type: integer}
        retry_of: {type: integer}
        override_rules: {type: string}
        overridden: {type: array, items: {type: string}}
        outcomes: {type: object, description: "With detail=outcomes"}
        effects: {type: array, items: {type: object}, description: "What a dry run would do"}
        steps: {type: array, items: {type: object}, description: "With detail=steps: the audit trail"}
        lock_requests: {type: array, items: {type: object}}
