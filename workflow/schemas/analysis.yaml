properties:
  analysis:
    description: What the tables and subgroup figures show. A change here trains nothing again.
    type: object
    additionalProperties: false
    default: {}
    properties:
      models:
        description: >-
          The models that get Tables 1 and 2, subgroups and the comparison with readers. If empty, every model that
          reads images alone, or every model when there is none.
        type: array
        items: {type: string}
        uniqueItems: true
        default: []
      variables:
        description: >-
          How a variable is shown in Tables 1 and 2, by its name. The covariates are always shown. Any other column
          of the clinical table that is named here is shown after them.
        type: object
        default: {}
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            column:
              description: The column of the clinical table, if it is not the variable's name.
              type: string
            bands:
              description: Cuts a number into bands. Each value is the lower end of a band.
              type: array
              items: {type: number}
              minItems: 1
              uniqueItems: true
            merge:
              description: New levels, each with the values that it joins.
              type: object
              additionalProperties:
                type: array
                items: {type: [string, number, boolean]}
                minItems: 1
            reference:
              description: The level that hazard ratios compare with. If left out, the first level with five events.
              type: [string, number, boolean]
      multivariable:
        description: The variables of Table 2's multivariable model, beside the risk group. If null, all of them.
        type: [array, "null"]
        items: {type: string}
        uniqueItems: true
        default: null
      subgroups:
        description: >-
          The variables within whose levels Kaplan-Meier curves are drawn; a number without bands is cut at its median.
          If null, every variable that has two to six levels.
        type: [array, "null"]
        items: {type: string}
        uniqueItems: true
        default: null
      batches:
        description: Columns, such as site or year, within whose values C is also given. The TMA block is always checked.
        type: array
        items: {type: string}
        uniqueItems: true
        default: []
      readers:
        description: Risk scores given by eye, to compare with the models.
        type: object
        additionalProperties: false
        default: {}
        properties:
          columns:
            description: One column of the clinical table for each reader.
            type: array
            items: {type: string}
            uniqueItems: true
            default: []
          high:
            description: The values that mean high risk.
            type: array
            items: {type: [string, number, boolean]}
            minItems: 1
            default: [high]
          low:
            description: The values that mean low risk.
            type: array
            items: {type: [string, number, boolean]}
            minItems: 1
            default: [low]
          not_evaluable:
            description: The values that mean that a reader could not score the patient, as an empty cell does.
            type: array
            items: {type: [string, number, boolean]}
            default: [not evaluable]
          morphology:
            description: Columns to test for association with the readers' vote and with each model's risk group.
            type: array
            items: {type: string}
            uniqueItems: true
            default: []
  figures:
    description: How the survival figures look. A change here only draws them again.
    type: object
    additionalProperties: false
    default: {}
    properties:
      dpi:
        description: The resolution of PNG files. PDF files are vector drawings.
        type: integer
        minimum: 50
        maximum: 600
        default: 200
      font_size:
        description: The size of text, in points.
        type: number
        minimum: 5
        maximum: 14
        default: 8
      high_colour:
        description: The colour of the high-risk group.
        type: string
        pattern: "^#[0-9A-Fa-f]{6}$"
        default: "#D55E00"
      low_colour:
        description: The colour of the low-risk group.
        type: string
        pattern: "^#[0-9A-Fa-f]{6}$"
        default: "#0072B2"
