openapi: 3.1.0
info:
  title: Passerby
  description: Enrol people, ask who someone is, and follow them across cameras. `x-role` is the least role a route takes.
  version: 0.1.0
paths:
  /v1/enroll:
    post:
      tags:
      - enrolment
      summary: Enroll
      description: 'Name a person from photos, clips, tracklets, or all that was seen of someone anonymous.


        If any example is poor, nothing is enrolled, and the reply says which and why.'
      operationId: enroll
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          description: Within a day, a repeat changes nothing.
          title: Idempotency-Key
        description: Within a day, a repeat changes nothing.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/EnrolForm'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolment'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 200000000
      security:
      - key: []
  /v1/people/{person_id}/examples:
    get:
      tags:
      - enrolment
      summary: List Examples
      operationId: list_examples
      parameters:
      - name: person_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Person Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Example_'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/people/{person_id}/examples/{example_id}:
    delete:
      tags:
      - enrolment
      summary: Remove Example
      operationId: remove_example
      parameters:
      - name: person_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Person Id
      - name: example_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Example Id
      responses:
        '204':
          description: Successful Response
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
  /v1/examples/{example_id}/crops/{number}:
    get:
      tags:
      - enrolment
      summary: Example Crop
      operationId: example_crop
      parameters:
      - name: example_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Example Id
      - name: number
        in: path
        required: true
        schema:
          type: integer
          minimum: 0
          title: Number
      responses:
        '200':
          description: Successful Response
          content:
            image/jpeg: {}
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/examples/{example_id}/walk:
    get:
      tags:
      - enrolment
      summary: Example Walk
      operationId: example_walk
      parameters:
      - name: example_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Example Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Walk'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/query:
    post:
      tags:
      - query
      summary: Query
      description: Search by one of `file`, `tracklet_id` and `person_id`.
      operationId: query
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/QueryForm'
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/QueryAnswer'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: operator
      x-max-bytes: 200000000
  /v1/optigait:
    post:
      tags:
      - query
      summary: Train Optigait
      description: Train OptiGait-LGBM on the walks among the enrolled people's examples.
      operationId: train_optigait
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Training'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: operator
      x-max-bytes: 100000
  /v1/people:
    get:
      tags:
      - people
      summary: List People
      description: The newest first. Someone anonymous who was only glimpsed is left out.
      operationId: list_people
      parameters:
      - name: enrolled
        in: query
        required: false
        schema:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Enrolled
      - name: name
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          description: Any part of it.
          title: Name
        description: Any part of it.
      - name: external_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          title: External Id
      - name: cursor
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 9007199254740992
            minimum: 0
          - type: 'null'
          description: The `next_cursor` of the page before.
          title: Cursor
        description: The `next_cursor` of the page before.
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
          title: Limit
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Person_'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/people.csv:
    get:
      tags:
      - people
      summary: Export People
      operationId: export_people
      parameters:
      - name: enrolled
        in: query
        required: false
        schema:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Enrolled
      responses:
        '200':
          description: Successful Response
          content:
            text/csv: {}
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
  /v1/people/{person_id}:
    get:
      tags:
      - people
      summary: Get Person
      operationId: get_person
      parameters:
      - name: person_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Person Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Person'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
    patch:
      tags:
      - people
      summary: Amend Person
      operationId: amend_person
      parameters:
      - name: person_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Person Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Amendment'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Person'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
    delete:
      tags:
      - people
      summary: Erase Person
      description: Erase their examples, sightings, pictures, skeletons and events, and all that is linked to them, for good.
      operationId: erase_person
      parameters:
      - name: person_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Person Id
      responses:
        '204':
          description: Successful Response
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
  /v1/people/{person_id}/journey:
    get:
      tags:
      - people
      summary: Journey
      operationId: journey
      parameters:
      - name: person_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Person Id
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Since
      - name: until
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Until
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Journey'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/people/{person_id}/merge:
    post:
      tags:
      - people
      summary: Merge People
      description: Make two people one. The person in the path remains, unless only the other is enrolled.
      operationId: merge_people
      parameters:
      - name: person_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Person Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Merge'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Person'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
  /v1/people/{person_id}/split:
    post:
      tags:
      - people
      summary: Split Person
      description: Make some of a person's tracklets someone else, who is returned.
      operationId: split_person
      parameters:
      - name: person_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Person Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Split'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Person'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
  /v1/tracklets:
    get:
      tags:
      - tracklets
      summary: List Tracklets
      description: The newest first.
      operationId: list_tracklets
      parameters:
      - name: camera
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 64
            pattern: ^[!-~]+$
          maxItems: 500
          default: []
          title: Camera
      - name: person_id
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 9007199254740992
            minimum: 1
          - type: 'null'
          title: Person Id
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Since
      - name: until
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Until
      - name: min_clean_crops
        in: query
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 0
          default: 0
          title: Min Clean Crops
      - name: cursor
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 9007199254740992
            minimum: 0
          - type: 'null'
          description: The `next_cursor` of the page before.
          title: Cursor
        description: The `next_cursor` of the page before.
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
          title: Limit
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Tracklet_'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/tracklets.csv:
    get:
      tags:
      - tracklets
      summary: Export Tracklets
      operationId: export_tracklets
      parameters:
      - name: camera
        in: query
        required: false
        schema:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 64
            pattern: ^[!-~]+$
          maxItems: 500
          default: []
          title: Camera
      - name: person_id
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 9007199254740992
            minimum: 1
          - type: 'null'
          title: Person Id
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Since
      - name: until
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Until
      - name: min_clean_crops
        in: query
        required: false
        schema:
          type: integer
          maximum: 10000
          minimum: 0
          default: 0
          title: Min Clean Crops
      responses:
        '200':
          description: Successful Response
          content:
            text/csv: {}
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
  /v1/tracklets/{tracklet_id}:
    get:
      tags:
      - tracklets
      summary: Get Tracklet
      operationId: get_tracklet
      parameters:
      - name: tracklet_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Tracklet Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Tracklet'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
    delete:
      tags:
      - tracklets
      summary: Erase Tracklet
      description: Erase it, and any example made from it.
      operationId: erase_tracklet
      parameters:
      - name: tracklet_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Tracklet Id
      responses:
        '204':
          description: Successful Response
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
  /v1/tracklets/{tracklet_id}/crops/{number}:
    get:
      tags:
      - tracklets
      summary: Tracklet Crop
      description: Up to four, the best first.
      operationId: tracklet_crop
      parameters:
      - name: tracklet_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Tracklet Id
      - name: number
        in: path
        required: true
        schema:
          type: integer
          minimum: 0
          title: Number
      responses:
        '200':
          description: Successful Response
          content:
            image/jpeg: {}
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/tracklets/{tracklet_id}/walk:
    get:
      tags:
      - tracklets
      summary: Tracklet Walk
      operationId: tracklet_walk
      parameters:
      - name: tracklet_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Tracklet Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Walk'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/tracklets/{tracklet_id}/confirm:
    post:
      tags:
      - tracklets
      summary: Confirm
      description: It is that person. Where the site requires two confirmations, the first only waits for the second.
      operationId: confirm
      parameters:
      - name: tracklet_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Tracklet Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Confirmation'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Tracklet'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
  /v1/tracklets/{tracklet_id}/reject:
    post:
      tags:
      - tracklets
      summary: Reject
      description: It is not that person, and nor is whatever is later linked to it.
      operationId: reject
      parameters:
      - name: tracklet_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Tracklet Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Rejection'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Tracklet'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 100000
      security:
      - key: []
  /v1/cameras:
    get:
      tags:
      - cameras
      summary: List Cameras
      operationId: list_cameras
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Camera_'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: viewer
      x-max-bytes: 100000
    post:
      tags:
      - cameras
      summary: Add Camera
      description: 'It connects in the background: watch `state` and `last_error`. Credentials are never shown again.'
      operationId: add_camera
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Camera-Input'
        required: true
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Camera-Output'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: admin
      x-max-bytes: 100000
  /v1/cameras/{camera_id}:
    get:
      tags:
      - cameras
      summary: Get Camera
      operationId: get_camera
      parameters:
      - name: camera_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Camera-Output'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
    patch:
      tags:
      - cameras
      summary: Change Camera
      operationId: change_camera
      parameters:
      - name: camera_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera Id
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CameraChange'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Camera-Output'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: admin
      x-max-bytes: 100000
      security:
      - key: []
    delete:
      tags:
      - cameras
      summary: Remove Camera
      operationId: remove_camera
      parameters:
      - name: camera_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera Id
      responses:
        '204':
          description: Successful Response
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: admin
      x-max-bytes: 100000
      security:
      - key: []
  /v1/cameras/{camera_id}/recalibrate:
    post:
      tags:
      - cameras
      summary: Recalibrate Camera
      description: Calibrate it afresh from now on. This happens by itself when it is turned to a new view.
      operationId: recalibrate_camera
      parameters:
      - name: camera_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera Id
      responses:
        '204':
          description: Successful Response
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: admin
      x-max-bytes: 100000
      security:
      - key: []
  /v1/cameras/{camera_id}/snapshot:
    get:
      tags:
      - cameras
      summary: Snapshot
      operationId: snapshot
      parameters:
      - name: camera_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera Id
      responses:
        '200':
          description: Successful Response
          content:
            image/jpeg: {}
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/cameras/{camera_id}/view:
    get:
      tags:
      - cameras
      summary: Live View
      description: The latest picture, with who is in it.
      operationId: live_view
      parameters:
      - name: camera_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LiveView'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/site:
    get:
      tags:
      - site
      summary: Get Site
      operationId: get_site
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Site'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: viewer
      x-max-bytes: 100000
  /v1/site/routes/{camera_a}/{camera_b}:
    put:
      tags:
      - site
      summary: Set Route
      description: From now on, sightings that this makes impossible are never linked.
      operationId: set_route
      parameters:
      - name: camera_a
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera A
      - name: camera_b
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera B
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RouteSetting'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Site'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: admin
      x-max-bytes: 100000
      security:
      - key: []
    delete:
      tags:
      - site
      summary: Clear Route
      description: Leave the pair to what is learned.
      operationId: clear_route
      parameters:
      - name: camera_a
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera A
      - name: camera_b
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Camera B
      responses:
        '204':
          description: Successful Response
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: admin
      x-max-bytes: 100000
      security:
      - key: []
  /v1/recordings:
    post:
      tags:
      - site
      summary: Import Recording
      description: Its people join the gallery in the background, and raise no alerts. Sending it twice imports it once.
      operationId: import_recording
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/RecordingForm'
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recording'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: operator
      x-max-bytes: 4000000000
      security:
      - key: []
    get:
      tags:
      - site
      summary: List Recordings
      description: The latest.
      operationId: list_recordings
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
          title: Limit
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Recording_'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/recordings/{recording_id}:
    get:
      tags:
      - site
      summary: Get Recording
      operationId: get_recording
      parameters:
      - name: recording_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Recording Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Recording'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/events:
    get:
      tags:
      - events
      summary: List Events
      description: The oldest first, from `after`; or, with `before`, the newest first.
      operationId: list_events
      parameters:
      - name: type
        in: query
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/EventType'
          maxItems: 20
          title: Type
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 9007199254740992
            minimum: 0
          - type: 'null'
          title: After
      - name: before
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 9007199254740992
            minimum: 0
          - type: 'null'
          title: Before
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
          title: Limit
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Feed'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/events/stream:
    get:
      tags:
      - events
      summary: Stream Events
      description: Server-sent events, each with its cursor as `id`. With no cursor given, it starts from now.
      operationId: stream_events
      parameters:
      - name: type
        in: query
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/EventType'
          maxItems: 20
          title: Type
      - name: after
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 9007199254740992
            minimum: 0
          - type: 'null'
          title: After
      - name: last-event-id
        in: header
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 9007199254740992
            minimum: 0
          - type: 'null'
          title: Last-Event-Id
      responses:
        '200':
          description: Successful Response
          content:
            text/event-stream: {}
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: viewer
      x-max-bytes: 100000
      security:
      - key: []
  /v1/webhooks:
    get:
      tags:
      - events
      summary: List Webhooks
      operationId: list_webhooks
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Webhook_'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: admin
      x-max-bytes: 100000
    post:
      tags:
      - events
      summary: Add Webhook
      description: Each event from now on is posted, in order, until the receiver answers 2xx or the event expires.
      operationId: add_webhook
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Webhook-Input'
        required: true
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewWebhook'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: admin
      x-max-bytes: 100000
  /v1/webhooks/{webhook_id}:
    delete:
      tags:
      - events
      summary: Remove Webhook
      operationId: remove_webhook
      parameters:
      - name: webhook_id
        in: path
        required: true
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 1
          title: Webhook Id
      responses:
        '204':
          description: Successful Response
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: admin
      x-max-bytes: 100000
      security:
      - key: []
  /v1/keys:
    get:
      tags:
      - access
      summary: List Keys
      operationId: list_keys
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Key_'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: admin
      x-max-bytes: 100000
    post:
      tags:
      - access
      summary: Add Key
      operationId: add_key
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KeyRequest'
        required: true
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewKey'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: admin
      x-max-bytes: 100000
  /v1/keys/{key_id}:
    delete:
      tags:
      - access
      summary: Revoke Key
      description: Its sessions and streams end too.
      operationId: revoke_key
      parameters:
      - name: key_id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 64
          pattern: ^[!-~]+$
          title: Key Id
      responses:
        '204':
          description: Successful Response
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: admin
      x-max-bytes: 100000
      security:
      - key: []
  /v1/audit:
    get:
      tags:
      - access
      summary: List Audit
      description: The newest first.
      operationId: list_audit
      parameters:
      - name: key_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 64
            pattern: ^[!-~]+$
          - type: 'null'
          title: Key Id
      - name: action
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 64
            pattern: ^[!-~]+$
          - type: 'null'
          title: Action
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Since
      - name: cursor
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 9007199254740992
            minimum: 0
          - type: 'null'
          description: The `next_cursor` of the page before.
          title: Cursor
        description: The `next_cursor` of the page before.
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 500
          minimum: 1
          default: 100
          title: Limit
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_AuditEntry_'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      x-role: admin
      x-max-bytes: 100000
      security:
      - key: []
  /v1/session:
    get:
      tags:
      - access
      summary: Get Session
      operationId: get_session
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: viewer
      x-max-bytes: 100000
    post:
      tags:
      - access
      summary: Sign In
      description: Trade a key for a cookie that scripts cannot read, so that a browser need not keep the key.
      operationId: sign_in
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: viewer
      x-max-bytes: 100000
    delete:
      tags:
      - access
      summary: Sign Out
      operationId: sign_out
      responses:
        '204':
          description: Successful Response
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: viewer
      x-max-bytes: 100000
  /readyz:
    get:
      tags:
      - health
      summary: Ready
      description: 'Readiness: 503 while reports cannot be taken, stored or indexed.'
      operationId: ready
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ready'
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: viewer
      x-max-bytes: 100000
  /metrics:
    get:
      tags:
      - health
      summary: Metrics
      operationId: metrics
      responses:
        '200':
          description: Successful Response
          content:
            text/plain: {}
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: viewer
      x-max-bytes: 100000
  /healthz:
    get:
      tags:
      - health
      summary: Alive
      description: Liveness. It needs no key.
      operationId: alive
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alive'
  /openapi.json:
    get:
      tags:
      - health
      summary: Openapi
      operationId: openapi
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties: true
                type: object
                title: Response Openapi
        4XX:
          description: The request is refused; `detail` says why.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        5XX:
          description: The disk is full, or Redis is away.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key: []
      x-role: viewer
      x-max-bytes: 100000
components:
  schemas:
    Alive:
      properties:
        status:
          type: string
          title: Status
          default: ok
      type: object
      title: Alive
    Amendment:
      properties:
        name:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]*$
          title: Name
          examples:
          - Day porter
        external_id:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          title: External Id
        legal_basis:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]*$
          title: Legal Basis
      additionalProperties: false
      type: object
      title: Amendment
      description: What is left out stays as it is.
    AuditEntry:
      properties:
        id:
          type: integer
          title: Id
        time:
          type: string
          format: date-time
          title: Time
        key_id:
          type: string
          title: Key Id
        action:
          type: string
          title: Action
          examples:
          - enrol
          - search
          - view
          - confirm
          - export
          - erase
        subjects:
          additionalProperties: true
          type: object
          title: Subjects
          examples:
          - person_id: 17
      type: object
      required:
      - id
      - time
      - key_id
      - action
      - subjects
      title: AuditEntry
    Camera-Input:
      properties:
        id:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$
          title: Id
        source:
          type: string
          minLength: 1
          format: password
          title: Source
          description: An RTSP or HTTP address, a video file, or webcam:N.
          writeOnly: true
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          title: Name
        external_id:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          title: External Id
          description: The camera's id in your VMS.
        paused:
          type: boolean
          title: Paused
          default: false
        username:
          anyOf:
          - type: string
          - type: 'null'
          title: Username
        password:
          anyOf:
          - type: string
            format: password
            writeOnly: true
          - type: 'null'
          title: Password
        region:
          anyOf:
          - items:
              prefixItems:
              - type: number
                maximum: 1.0
                minimum: 0.0
              - type: number
                maximum: 1.0
                minimum: 0.0
              type: array
              maxItems: 2
              minItems: 2
            type: array
            maxItems: 100
            minItems: 3
          - type: 'null'
          title: Region
          description: A polygon of x, y as fractions of the picture. People whose feet are outside are ignored.
        rotation:
          type: integer
          multipleOf: 90.0
          maximum: 270.0
          minimum: 0.0
          title: Rotation
          description: Degrees clockwise, beyond what it declares.
          default: 0
      additionalProperties: false
      type: object
      required:
      - id
      - source
      title: Camera
    Camera-Output:
      properties:
        id:
          type: string
          title: Id
          examples:
          - lobby
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
        external_id:
          anyOf:
          - type: string
          - type: 'null'
          title: External Id
        source:
          type: string
          title: Source
          description: Without its credentials or query.
          examples:
          - rtsp://192.0.2.10/stream1
        paused:
          type: boolean
          title: Paused
        region:
          anyOf:
          - items:
              prefixItems:
              - type: number
              - type: number
              type: array
              maxItems: 2
              minItems: 2
            type: array
          - type: 'null'
          title: Region
        rotation:
          type: integer
          title: Rotation
        state:
          $ref: '#/components/schemas/CameraState'
        rate_hz:
          type: number
          title: Rate Hz
          description: Frames that arrive each second.
        lag_s:
          type: number
          title: Lag S
        shed:
          type: integer
          title: Shed
          description: Detection steps dropped for lack of time.
        lost:
          type: integer
          title: Lost
          description: Tracklet reports that never reached the gallery.
        reconnects:
          type: integer
          title: Reconnects
        last_error:
          anyOf:
          - type: string
          - type: 'null'
          title: Last Error
        width:
          anyOf:
          - type: integer
          - type: 'null'
          title: Width
        height:
          anyOf:
          - type: integer
          - type: 'null'
          title: Height
        clock:
          type: string
          title: Clock
          description: 'Where capture times come from: `camera` or `arrival`.'
        worker:
          anyOf:
          - type: string
          - type: 'null'
          title: Worker
        skew_s:
          type: number
          title: Skew S
          description: The worker's clock minus the server's.
      type: object
      required:
      - id
      - name
      - external_id
      - source
      - paused
      - region
      - rotation
      - state
      - rate_hz
      - lag_s
      - shed
      - lost
      - reconnects
      - last_error
      - width
      - height
      - clock
      - worker
      - skew_s
      title: Camera
    CameraChange:
      properties:
        source:
          type: string
          minLength: 1
          format: password
          title: Source
          description: An RTSP or HTTP address, a video file, or webcam:N.
          writeOnly: true
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          title: Name
        external_id:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          title: External Id
          description: The camera's id in your VMS.
        paused:
          type: boolean
          title: Paused
        username:
          anyOf:
          - type: string
          - type: 'null'
          title: Username
        password:
          anyOf:
          - type: string
            format: password
            writeOnly: true
          - type: 'null'
          title: Password
        region:
          anyOf:
          - items:
              prefixItems:
              - type: number
                maximum: 1.0
                minimum: 0.0
              - type: number
                maximum: 1.0
                minimum: 0.0
              type: array
              maxItems: 2
              minItems: 2
            type: array
            maxItems: 100
            minItems: 3
          - type: 'null'
          title: Region
          description: A polygon of x, y as fractions of the picture. People whose feet are outside are ignored.
        rotation:
          type: integer
          multipleOf: 90.0
          maximum: 270.0
          minimum: 0.0
          title: Rotation
          description: Degrees clockwise, beyond what it declares.
      additionalProperties: false
      type: object
      title: CameraChange
      description: What is left out stays as it is.
    CameraState:
      type: string
      enum:
      - connecting
      - live
      - down
      - paused
      title: CameraState
    Confirmation:
      properties:
        person_id:
          type: integer
          maximum: 9007199254740992.0
          minimum: 1.0
          title: Person Id
        as_example:
          type: boolean
          title: As Example
          description: Keep it as an example, if the person is enrolled and it is good enough.
          default: true
      additionalProperties: false
      type: object
      required:
      - person_id
      title: Confirmation
    Decision:
      type: string
      enum:
      - match
      - ambiguous
      - unknown
      title: Decision
    EnrolForm:
      properties:
        choice:
          anyOf:
          - type: integer
            maximum: 1000.0
            minimum: 0.0
          - type: 'null'
          title: Choice
          description: Which person, where a file shows several.
        taken_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Taken At
          description: When the file was taken; by default, now.
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          title: Name
          examples:
          - Night porter
        person_id:
          anyOf:
          - type: integer
            maximum: 9007199254740992.0
            minimum: 1.0
          - type: 'null'
          title: Person Id
          description: Someone enrolled, to add examples; or anonymous, to name them.
        external_id:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          title: External Id
          description: The person's id in your own system.
        legal_basis:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]*$
          - type: 'null'
          title: Legal Basis
          examples:
          - consent, form 12
        file:
          items:
            type: string
            format: binary
            contentMediaType: application/octet-stream
          type: array
          maxItems: 20
          title: File
          description: Photos or clips. A clip gives gait.
          default: []
        tracklet_id:
          items:
            type: string
            maxLength: 64
            minLength: 1
            pattern: ^[!-~]+$
          type: array
          maxItems: 20
          title: Tracklet Id
          default: []
      additionalProperties: false
      type: object
      title: EnrolForm
    Enrolment:
      properties:
        person_id:
          type: integer
          title: Person Id
          examples:
          - 17
        example_ids:
          items:
            type: integer
          type: array
          title: Example Ids
        resembles:
          items:
            $ref: '#/components/schemas/Resemblance'
          type: array
          title: Resembles
          description: Others, already enrolled, whom these examples look like.
      type: object
      required:
      - person_id
      - example_ids
      - resembles
      title: Enrolment
    Event:
      properties:
        id:
          type: string
          title: Id
          description: The same in every delivery of this event.
        cursor:
          type: integer
          title: Cursor
          description: Pass it as `after` to resume from here.
        type:
          $ref: '#/components/schemas/EventType'
        time:
          type: string
          format: date-time
          title: Time
          description: When the picture was captured, in UTC.
        camera:
          anyOf:
          - type: string
          - type: 'null'
          title: Camera
        camera_external_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Camera External Id
        person_id:
          anyOf:
          - type: integer
          - type: 'null'
          title: Person Id
        previous_person_id:
          anyOf:
          - type: integer
          - type: 'null'
          title: Previous Person Id
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
        external_id:
          anyOf:
          - type: string
          - type: 'null'
          title: External Id
        tracklet_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Tracklet Id
        box_xyxy:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          title: Box Xyxy
        thumbnail:
          anyOf:
          - type: string
          - type: 'null'
          title: Thumbnail
        score:
          anyOf:
          - type: number
          - type: 'null'
          title: Score
        decision:
          anyOf:
          - type: string
          - type: 'null'
          title: Decision
        detail:
          anyOf:
          - type: string
          - type: 'null'
          title: Detail
        verdict:
          anyOf:
          - type: string
            enum:
            - confirmed
            - rejected
          - type: 'null'
          title: Verdict
          description: What an operator has said of it since.
      type: object
      required:
      - id
      - cursor
      - type
      - time
      - camera
      - camera_external_id
      - person_id
      - previous_person_id
      - name
      - external_id
      - tracklet_id
      - box_xyxy
      - thumbnail
      - score
      - decision
      - detail
      - verdict
      title: Event
    EventType:
      type: string
      enum:
      - person.seen
      - person.matched
      - person.possible
      - identity.revised
      - person.erased
      - camera.down
      - camera.up
      title: EventType
    Example:
      properties:
        id:
          type: integer
          title: Id
        source:
          type: string
          enum:
          - photo
          - clip
          - tracklet
          title: Source
        tracklet_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Tracklet Id
        camera:
          anyOf:
          - type: string
          - type: 'null'
          title: Camera
        taken_at:
          type: string
          format: date-time
          title: Taken At
        gait:
          type: string
          title: Gait
        crops:
          type: integer
          title: Crops
        thumbnail:
          type: string
          title: Thumbnail
      type: object
      required:
      - id
      - source
      - tracklet_id
      - camera
      - taken_at
      - gait
      - crops
      - thumbnail
      title: Example
    Feed:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Event'
          type: array
          title: Items
        next_cursor:
          type: integer
          title: Next Cursor
          description: Pass it as `after`, or as `before` if you used that.
      type: object
      required:
      - items
      - next_cursor
      title: Feed
    InView:
      properties:
        tracklet_id:
          type: string
          title: Tracklet Id
        box_xyxy:
          items:
            type: number
          type: array
          title: Box Xyxy
        person_id:
          anyOf:
          - type: integer
          - type: 'null'
          title: Person Id
          description: Null until the gallery has heard of the tracklet.
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
      type: object
      required:
      - tracklet_id
      - box_xyxy
      - person_id
      - name
      title: InView
    Journey:
      properties:
        stays:
          items:
            $ref: '#/components/schemas/Stay'
          type: array
          title: Stays
          description: In order of arrival. Where cameras overlap, so do stays.
        truncated:
          type: boolean
          title: Truncated
          description: Whether earlier stays were left out; `until` reaches them.
      type: object
      required:
      - stays
      - truncated
      title: Journey
    Key:
      properties:
        name:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]*$
          title: Name
          examples:
          - VMS integration
        role:
          $ref: '#/components/schemas/Role'
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        revoked_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Revoked At
      additionalProperties: false
      type: object
      required:
      - name
      - role
      - id
      - created_at
      - revoked_at
      title: Key
    KeyRequest:
      properties:
        name:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]*$
          title: Name
          examples:
          - VMS integration
        role:
          $ref: '#/components/schemas/Role'
      additionalProperties: false
      type: object
      required:
      - name
      - role
      title: KeyRequest
    LiveView:
      properties:
        time:
          type: string
          format: date-time
          title: Time
        width:
          type: integer
          title: Width
          description: Of the frame, in whose pixels the boxes are.
        height:
          type: integer
          title: Height
        jpeg:
          type: string
          title: Jpeg
          description: Base64, at most 960 px on a side.
        people:
          items:
            $ref: '#/components/schemas/InView'
          type: array
          title: People
      type: object
      required:
      - time
      - width
      - height
      - jpeg
      - people
      title: LiveView
    Match:
      properties:
        person_id:
          type: integer
          title: Person Id
          examples:
          - 17
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
          examples:
          - Night porter
        external_id:
          anyOf:
          - type: string
          - type: 'null'
          title: External Id
        decision:
          $ref: '#/components/schemas/Decision'
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: Why a score over the threshold is no match.
          examples:
          - appearance_too_old
        score:
          type: number
          title: Score
          description: A similarity, not a probability.
          examples:
          - 0.71
        appearance:
          type: number
          title: Appearance
          description: The appearance cosine.
          examples:
          - 0.68
        gait:
          anyOf:
          - type: number
          - type: 'null'
          title: Gait
          description: The gait cosine, if both sides have gait.
          examples:
          - 0.55
        gait_unused:
          anyOf:
          - type: string
          - type: 'null'
          title: Gait Unused
          description: Which side has no gait, and why.
          examples:
          - 'query: still_picture'
        tracklet_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Tracklet Id
        example_id:
          anyOf:
          - type: integer
          - type: 'null'
          title: Example Id
        camera:
          anyOf:
          - type: string
          - type: 'null'
          title: Camera
        time:
          type: string
          format: date-time
          title: Time
        box_xyxy:
          items:
            type: number
          type: array
          title: Box Xyxy
        thumbnail:
          type: string
          title: Thumbnail
      type: object
      required:
      - person_id
      - name
      - external_id
      - decision
      - reason
      - score
      - appearance
      - gait
      - gait_unused
      - tracklet_id
      - example_id
      - camera
      - time
      - box_xyxy
      - thumbnail
      title: Match
    Merge:
      properties:
        person_id:
          type: integer
          maximum: 9007199254740992.0
          minimum: 1.0
          title: Person Id
          description: The other one.
      additionalProperties: false
      type: object
      required:
      - person_id
      title: Merge
    NewKey:
      properties:
        name:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]*$
          title: Name
          examples:
          - VMS integration
        role:
          $ref: '#/components/schemas/Role'
        id:
          type: string
          title: Id
        key:
          type: string
          title: Key
          description: It is never shown again.
      additionalProperties: false
      type: object
      required:
      - name
      - role
      - id
      - key
      title: NewKey
    NewWebhook:
      properties:
        id:
          type: integer
          title: Id
        secret:
          type: string
          title: Secret
          description: For checking `webhook-signature`. It is never shown again.
      type: object
      required:
      - id
      - secret
      title: NewWebhook
    OptiGaitAnswer:
      properties:
        person_id:
          anyOf:
          - type: integer
          - type: 'null'
          title: Person Id
          description: Null is `unknown`.
        votes:
          items:
            $ref: '#/components/schemas/Vote'
          type: array
          title: Votes
      type: object
      required:
      - person_id
      - votes
      title: OptiGaitAnswer
    Page_AuditEntry_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/AuditEntry'
          type: array
          title: Items
        next_cursor:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Cursor
          description: Null on the last page.
      type: object
      required:
      - items
      title: Page[AuditEntry]
    Page_Camera_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Camera-Output'
          type: array
          title: Items
        next_cursor:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Cursor
          description: Null on the last page.
      type: object
      required:
      - items
      title: Page[Camera]
    Page_Example_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Example'
          type: array
          title: Items
        next_cursor:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Cursor
          description: Null on the last page.
      type: object
      required:
      - items
      title: Page[Example]
    Page_Key_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Key'
          type: array
          title: Items
        next_cursor:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Cursor
          description: Null on the last page.
      type: object
      required:
      - items
      title: Page[Key]
    Page_Person_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Person'
          type: array
          title: Items
        next_cursor:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Cursor
          description: Null on the last page.
      type: object
      required:
      - items
      title: Page[Person]
    Page_Recording_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Recording'
          type: array
          title: Items
        next_cursor:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Cursor
          description: Null on the last page.
      type: object
      required:
      - items
      title: Page[Recording]
    Page_Tracklet_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Tracklet'
          type: array
          title: Items
        next_cursor:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Cursor
          description: Null on the last page.
      type: object
      required:
      - items
      title: Page[Tracklet]
    Page_Webhook_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Webhook-Output'
          type: array
          title: Items
        next_cursor:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Cursor
          description: Null on the last page.
      type: object
      required:
      - items
      title: Page[Webhook]
    Person:
      properties:
        id:
          type: integer
          title: Id
          examples:
          - 17
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
          description: Null while anonymous.
          examples:
          - Night porter
        enrolled:
          type: boolean
          title: Enrolled
        external_id:
          anyOf:
          - type: string
          - type: 'null'
          title: External Id
        legal_basis:
          anyOf:
          - type: string
          - type: 'null'
          title: Legal Basis
        enrolled_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Enrolled At
        examples:
          type: integer
          title: Examples
        tracklets:
          type: integer
          title: Tracklets
        first_seen:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: First Seen
        last_seen:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Last Seen
        cameras:
          items:
            type: string
          type: array
          title: Cameras
          examples:
          - - lobby
            - yard
        thumbnail:
          anyOf:
          - type: string
          - type: 'null'
          title: Thumbnail
      type: object
      required:
      - id
      - name
      - enrolled
      - external_id
      - legal_basis
      - enrolled_at
      - examples
      - tracklets
      - first_seen
      - last_seen
      - cameras
      - thumbnail
      title: Person
    QueryAnswer:
      properties:
        decision:
          $ref: '#/components/schemas/Decision'
        matches:
          items:
            $ref: '#/components/schemas/Match'
          type: array
          title: Matches
          description: Best first.
        threshold:
          type: number
          title: Threshold
          description: The score that a match needs, in a gallery of this size.
        false_match_rate:
          type: number
          title: False Match Rate
          description: How often a stranger is expected to match anyone.
          examples:
          - 0.05
        gait:
          type: string
          title: Gait
          description: '`yes`, or why the query has none.'
        optigait:
          anyOf:
          - $ref: '#/components/schemas/OptiGaitAnswer'
          - type: 'null'
      type: object
      required:
      - decision
      - matches
      - threshold
      - false_match_rate
      - gait
      - optigait
      title: QueryAnswer
    QueryForm:
      properties:
        choice:
          anyOf:
          - type: integer
            maximum: 1000.0
            minimum: 0.0
          - type: 'null'
          title: Choice
          description: Which person, where a file shows several.
        taken_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Taken At
          description: When the file was taken; by default, now.
        file:
          anyOf:
          - type: string
            format: binary
            contentMediaType: application/octet-stream
          - type: 'null'
          title: File
          description: A photo or a clip.
        tracklet_id:
          anyOf:
          - type: string
            maxLength: 64
            minLength: 1
            pattern: ^[!-~]+$
          - type: 'null'
          title: Tracklet Id
        person_id:
          anyOf:
          - type: integer
            maximum: 9007199254740992.0
            minimum: 1.0
          - type: 'null'
          title: Person Id
        among:
          type: string
          enum:
          - enrolled
          - sightings
          title: Among
          default: enrolled
        camera:
          items:
            type: string
            maxLength: 64
            minLength: 1
            pattern: ^[!-~]+$
          type: array
          maxItems: 500
          title: Camera
          description: Among the enrolled, filters leave those seen there and then.
          default: []
        since:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Since
        until:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Until
        limit:
          type: integer
          maximum: 200.0
          minimum: 1.0
          title: Limit
          default: 10
        include_unknown:
          type: boolean
          title: Include Unknown
          description: Also list the nearest that are no match, for a human to judge.
          default: false
        fusion:
          anyOf:
          - type: string
            enum:
            - calibrated
            - appearance
            - gait
            - concat
            - concat_conditional
            - pca_concat
            - pca_concat_conditional
            - average
            - average_conditional
            - threshold
            - threshold_conditional
          - type: 'null'
          title: Fusion
        gait_weight:
          anyOf:
          - type: number
            maximum: 1.0
            minimum: 0.0
          - type: 'null'
          title: Gait Weight
        gait_threshold:
          anyOf:
          - type: number
            maximum: 1.0
            minimum: -1.0
          - type: 'null'
          title: Gait Threshold
          description: For the threshold rules.
        optigait:
          type: boolean
          title: Optigait
          description: Also ask the OptiGait classifier.
          default: false
      additionalProperties: false
      type: object
      title: QueryForm
    Ready:
      properties:
        status:
          type: string
          title: Status
          default: ok
        models:
          additionalProperties:
            type: string
          type: object
          title: Models
        device:
          type: string
          title: Device
        waiting:
          type: integer
          title: Waiting
          description: Reports on the bus.
        workers:
          additionalProperties:
            type: string
          type: object
          title: Workers
          description: Each remote worker's state.
        faults:
          additionalProperties:
            type: string
          type: object
          title: Faults
          description: Background tasks that are failing, such as MQTT.
      type: object
      required:
      - models
      - device
      - waiting
      - workers
      - faults
      title: Ready
    Recording:
      properties:
        id:
          type: string
          title: Id
        camera:
          type: string
          title: Camera
        start:
          type: string
          format: date-time
          title: Start
        state:
          type: string
          enum:
          - waiting
          - running
          - done
          - failed
          title: State
        progress:
          type: number
          title: Progress
          description: From 0 to 1.
        tracklets:
          type: integer
          title: Tracklets
        error:
          anyOf:
          - type: string
          - type: 'null'
          title: Error
      type: object
      required:
      - id
      - camera
      - start
      - state
      - progress
      - tracklets
      - error
      title: Recording
    RecordingForm:
      properties:
        file:
          type: string
          format: binary
          contentMediaType: application/octet-stream
          title: File
        camera:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$
          title: Camera
          examples:
          - lobby
        start:
          type: string
          format: date-time
          title: Start
          description: When its first frame was captured, with a UTC offset.
      additionalProperties: false
      type: object
      required:
      - file
      - camera
      - start
      title: RecordingForm
    Rejection:
      properties:
        person_id:
          type: integer
          maximum: 9007199254740992.0
          minimum: 1.0
          title: Person Id
      additionalProperties: false
      type: object
      required:
      - person_id
      title: Rejection
    Resemblance:
      properties:
        person_id:
          type: integer
          title: Person Id
        name:
          type: string
          title: Name
        score:
          type: number
          title: Score
      type: object
      required:
      - person_id
      - name
      - score
      title: Resemblance
    Role:
      type: string
      enum:
      - viewer
      - operator
      - admin
      title: Role
      description: Each may do all that those before it may.
    Route:
      properties:
        overlap:
          type: boolean
          title: Overlap
          description: Whether both can see one person at once.
          default: false
        min_travel_s:
          type: number
          maximum: 86400.0
          minimum: 0.0
          title: Min Travel S
          description: From leaving one to entering the other.
          default: 0
          examples:
          - 20
        cameras:
          prefixItems:
          - type: string
          - type: string
          type: array
          maxItems: 2
          minItems: 2
          title: Cameras
        source:
          type: string
          enum:
          - set
          - learned
          title: Source
        journeys:
          type: integer
          title: Journeys
          description: How many people it was learned from.
      additionalProperties: false
      type: object
      required:
      - cameras
      - source
      - journeys
      title: Route
    RouteSetting:
      properties:
        overlap:
          type: boolean
          title: Overlap
          description: Whether both can see one person at once.
          default: false
        min_travel_s:
          type: number
          maximum: 86400.0
          minimum: 0.0
          title: Min Travel S
          description: From leaving one to entering the other.
          default: 0
          examples:
          - 20
      additionalProperties: false
      type: object
      title: RouteSetting
    Session:
      properties:
        name:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]*$
          title: Name
          examples:
          - VMS integration
        role:
          $ref: '#/components/schemas/Role'
        csrf_token:
          anyOf:
          - type: string
          - type: 'null'
          title: Csrf Token
          description: A signed-in browser sends it as X-CSRF-Token on all but GET.
      additionalProperties: false
      type: object
      required:
      - name
      - role
      - csrf_token
      title: Session
    Site:
      properties:
        routes:
          items:
            $ref: '#/components/schemas/Route'
          type: array
          title: Routes
          description: Two cameras with no route may overlap.
        calibration:
          type: integer
          title: Calibration
          description: Its number, counted from the server's start.
        calibrated_on_people:
          type: integer
          title: Calibrated On People
          description: Under 4, decisions are cautious.
        gait_calibrated:
          type: boolean
          title: Gait Calibrated
      type: object
      required:
      - routes
      - calibration
      - calibrated_on_people
      - gait_calibrated
      title: Site
    Split:
      properties:
        tracklet_ids:
          items:
            type: string
            maxLength: 64
            minLength: 1
            pattern: ^[!-~]+$
          type: array
          maxItems: 500
          minItems: 1
          title: Tracklet Ids
      additionalProperties: false
      type: object
      required:
      - tracklet_ids
      title: Split
    Stay:
      properties:
        camera:
          type: string
          title: Camera
        start:
          type: string
          format: date-time
          title: Start
        end:
          type: string
          format: date-time
          title: End
        tracklet_ids:
          items:
            type: string
          type: array
          title: Tracklet Ids
        thumbnail:
          type: string
          title: Thumbnail
      type: object
      required:
      - camera
      - start
      - end
      - tracklet_ids
      - thumbnail
      title: Stay
    Tracklet:
      properties:
        id:
          type: string
          title: Id
          examples:
          - 9f2c41d07be35a68
        camera:
          type: string
          title: Camera
          examples:
          - lobby
        person_id:
          type: integer
          title: Person Id
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
        score:
          anyOf:
          - type: number
          - type: 'null'
          title: Score
          description: Against the enrolled person. It is a similarity, not a probability.
        confirmed:
          type: boolean
          title: Confirmed
          description: Whether an operator vouched for the name.
        start:
          type: string
          format: date-time
          title: Start
        end:
          type: string
          format: date-time
          title: End
        ended:
          type: boolean
          title: Ended
        box_xyxy:
          items:
            type: number
          type: array
          title: Box Xyxy
          description: At `end`, in the camera's pixels.
          examples:
          - - 312
            - 88
            - 371
            - 240
        clean_crops:
          type: integer
          title: Clean Crops
          description: How many clear views it has. An example needs 2.
        gait:
          type: string
          title: Gait
          description: '`yes`, or why it has none.'
          examples:
          - 'yes'
          - occluded
        thumbnail:
          type: string
          title: Thumbnail
      type: object
      required:
      - id
      - camera
      - person_id
      - name
      - score
      - confirmed
      - start
      - end
      - ended
      - box_xyxy
      - clean_crops
      - gait
      - thumbnail
      title: Tracklet
    Training:
      properties:
        people:
          type: integer
          title: People
        walks:
          type: integer
          title: Walks
      type: object
      required:
      - people
      - walks
      title: Training
    Vote:
      properties:
        person_id:
          type: integer
          title: Person Id
        share:
          type: number
          title: Share
      type: object
      required:
      - person_id
      - share
      title: Vote
    Walk:
      properties:
        times_s:
          items:
            type: number
          type: array
          title: Times S
          description: From the first pose.
        joints:
          items:
            items:
              items:
                type: number
              type: array
            type: array
          type: array
          title: Joints
          description: For each pose, x, y and confidence; COCO's 17 joints first.
      type: object
      required:
      - times_s
      - joints
      title: Walk
    Webhook-Input:
      properties:
        url:
          type: string
          maxLength: 2083
          minLength: 1
          format: uri
          title: Url
        types:
          items:
            $ref: '#/components/schemas/EventType'
          type: array
          maxItems: 20
          title: Types
          description: The events to send; all, if empty.
          default: []
        template:
          type: string
          enum:
          - json
          - milestone
          - nx
          title: Template
          default: json
        authorization:
          anyOf:
          - type: string
            maxLength: 4096
            format: password
            writeOnly: true
          - type: 'null'
          title: Authorization
          description: Sent as the Authorization header.
        ca_certificate:
          anyOf:
          - type: string
            maxLength: 20000
          - type: 'null'
          title: Ca Certificate
          description: PEM, for a receiver that signs its own.
      additionalProperties: false
      type: object
      required:
      - url
      title: Webhook
    Webhook-Output:
      properties:
        id:
          type: integer
          title: Id
        url:
          type: string
          title: Url
          description: Without its credentials or query.
        types:
          items:
            $ref: '#/components/schemas/EventType'
          type: array
          title: Types
        template:
          type: string
          enum:
          - json
          - milestone
          - nx
          title: Template
        cursor:
          type: integer
          title: Cursor
          description: Of the last event that it took.
        last_error:
          anyOf:
          - type: string
          - type: 'null'
          title: Last Error
      type: object
      required:
      - id
      - url
      - types
      - template
      - cursor
      - last_error
      title: Webhook
    Choice:
      properties:
        choice:
          title: Choice
          type: integer
        box_xyxy:
          items:
            type: number
          title: Box Xyxy
          type: array
        at_s:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: 'In a clip: when the box was there.'
          title: At S
      required:
      - choice
      - box_xyxy
      title: Choice
      type: object
    Problem:
      properties:
        type:
          default: about:blank
          title: Type
          type: string
        title:
          examples:
          - Not Found
          title: Title
          type: string
        status:
          examples:
          - 404
          title: Status
          type: integer
        detail:
          examples:
          - no camera has that id
          title: Detail
          type: string
        choices:
          anyOf:
          - items:
              $ref: '#/components/schemas/Choice'
            type: array
          - type: 'null'
          default: null
          description: When an upload shows several people.
          title: Choices
      required:
      - title
      - status
      - detail
      title: Problem
      type: object
  securitySchemes:
    key:
      type: http
      scheme: bearer
