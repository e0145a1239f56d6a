properties:
  models:
    description: The models to compare. By default, all that the input allows except `drs`.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [amil, amil_cores, max_mil, cph, rsf, deepsurv, ridge, combined, drs]}
  seed:
    description: Seeds the folds and every model.
    type: integer
    minimum: 0
    maximum: 1000000000
    default: 0
  device:
    description: Where networks run. `auto` takes a GPU if the machine that starts Snakemake has one.
    enum: [auto, cpu, cuda]
    default: auto
  demo:
    description: The synthetic cohort. It is drawn only while `cohort.slides` is `demo/slides.csv`.
    type: object
    additionalProperties: false
    required: [slides]
    properties:
      slides:
        description: Its slides, one for each block.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string, pattern: "^[a-z0-9_]+$"}
      patients_per_slide:
        description: Each has two cores.
        type: integer
        minimum: 8
        maximum: 120
        default: 40
      core_um:
        description: The diameter of a core.
        type: number
        minimum: 100
        maximum: 600
        default: 180
