properties:
  cohort:
    description: The study's files, and what their columns mean.
    type: object
    additionalProperties: false
    default: {}
    properties:
      slides:
        description: >-
          Sheet of whole TMA slides: slide, path, map; optionally stain, block, mpp, orientation, corrections,
          map_sheet, map_block, map_range.
        type: [string, "null"]
        default: null
      cores:
        description: "Instead of slides, a sheet of one image per core: patient, path; optionally mpp, stain, tissue_type, block, position."
        type: [string, "null"]
        default: null
      features:
        description: "Instead of slides, a sheet of feature files (.h5, .pt or .npy): patient, path; optionally stain, tissue_type, block, position."
        type: [string, "null"]
        default: null
      mpp:
        description: Micrometres per pixel of each slide or image with no mpp in its sheet. It wins over the file's own.
        type: [number, "null"]
        exclusiveMinimum: 0
        default: null
      orientation:
        description: How the scans show their maps, for each slide whose `orientation` in the sheet is empty or `auto`.
        default: auto
      map_columns:
        description: The columns of a long map, where they have other names than the usual ones.
        type: object
        additionalProperties: false
        default: {}
        properties:
          position: {description: Positions such as A1 or A-1., type: [string, "null"], default: null}
          row: {description: "The row, instead of a position.", type: [string, "null"], default: null}
          column: {description: "The column, instead of a position.", type: [string, "null"], default: null}
          patient: {description: The patient's ID or the core's label., type: [string, "null"], default: null}
          block: {description: "The block, which a slide picks by map_block.", type: [string, "null"], default: null}
          tissue_type: {description: "The kind of tissue, such as tumour or normal.", type: [string, "null"], default: null}
          stain: {description: "The stain, where the slide sheet gives none.", type: [string, "null"], default: null}
      map_lookup:
        description: A table that gives the patient of each label in the maps.
        type: [object, "null"]
        additionalProperties: false
        required: [path, label, patient]
        default: null
        properties:
          path: {description: The table's file., type: string}
          label: {description: The column of labels., type: string}
          patient: {description: The column of patient IDs., type: string}
          sheet: {description: The sheet of a workbook., type: [string, integer, "null"], default: null}
      map_pattern:
        description: How a label holds the patient's ID, such as "{patient}_{core}" for P123_2, or "{patient}_{tissue_type}" for P123_N.
        type: [string, "null"]
        pattern: "\\{patient\\}"
        default: null
      map_controls:
        description: >-
          Labels of control cores; * stands for any text. By default, labels with no digit among IDs that
          have one, and labels such as Control 2 or Tonsil 1.
        type: [array, "null"]
        items: {type: [string, number]}
        default: null
      map_blanks:
        description: Labels that mean a position with no core.
        type: array
        items: {type: [string, number]}
        default: [blank, empty, gap, no core, "-"]
      map_skipped_letters:
        description: Letters that a long map's positions pass over, often I and O.
        type: array
        items: {type: string, pattern: "^[A-Za-z]$"}
        default: []
      clinical:
        description: The clinical table (CSV, TSV or xlsx). Alone, it runs the clinical models.
        type: [string, "null"]
        default: null
      sheet:
        description: The clinical workbook's sheet. By default, the one that has the columns named here.
        type: [string, integer, "null"]
        default: null
      keep:
        description: "Use only the rows with one of these values, such as {type: [LUAD]}."
        type: object
        additionalProperties: {type: array, minItems: 1, items: {type: [string, number, boolean]}}
        default: {}
      patient:
        description: The column of patient IDs. With a clinical table alone it may be left out, for one patient a row.
        type: [string, "null"]
        default: null
      near_ids:
        description: What to do when the tissue's and the table's IDs nearly match, as 007 and 7 do.
        enum: [stop, join, separate]
        default: stop
      min_match:
        description: Stop if a smaller share of patients is matched, of the tissue's or the table's, whichever are fewer.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
      covariates:
        description: The columns that the clinical models use.
        type: array
        items: {type: string}
        uniqueItems: true
        default: []
      categorical:
        description: Columns whose numbers are codes.
        type: array
        items: {type: string}
        default: []
      missing_values:
        description: Further values that mean missing in the clinical table, such as -99.
        type: array
        items: {type: [string, number]}
        default: []
      decimal:
        description: The clinical table's decimal mark, needed only where 1.234 or 1,234 can be read in two ways.
        enum: [point, comma, null]
        default: null
      date_order:
        description: Needed only where every date, like 01/02/2020, can be read in two ways.
        enum: [day_first, month_first, null]
        default: null
      fold_column:
        description: The column of your own folds. With the values train and test, it is your own hold-out.
        type: [string, "null"]
        default: null
      test_values:
        description: The values of fold_column that make the hold-out's test set. All other patients train.
        type: array
        items: {type: [string, number, boolean]}
        default: []
      fold_groups:
        description: Keep these groups whole within folds. Either block, for the TMA blocks, or a clinical column.
        type: [string, "null"]
        default: null
      endpoints:
        description: The outcomes, each under a short name that becomes its folder.
        type: object
        propertyNames: {pattern: "^[A-Za-z0-9][A-Za-z0-9_-]*$"}
        default: {}
        additionalProperties:
          type: object
          additionalProperties: false
          required: [event, event_values, time_unit]
          properties:
            time: {description: The column of times to the event or to censoring., type: [string, "null"], default: null}
            start: {description: "Instead of time, the column of first dates.", type: [string, "null"], default: null}
            end: {description: The column of dates of the event or of censoring., type: [string, "null"], default: null}
            time_unit: {description: The unit of time and of horizon., enum: [days, weeks, months, years]}
            event: {description: The column of each patient's status., type: string}
            event_values:
              description: The values that mean that the event happened.
              type: array
              minItems: 1
              items: {type: [string, number, boolean]}
            censored_values:
              description: The values that mean censored. Needed once the column has more than two values.
              type: array
              items: {type: [string, number, boolean]}
              default: []
            unknown_values:
              description: The values whose patients are left out and listed.
              type: array
              items: {type: [string, number, boolean]}
              default: []
            horizon:
              description: The time at which survival and AUC are given, in time_unit. By default, 10 years.
              type: [number, "null"]
              exclusiveMinimum: 0
              default: null
            trained_on:
              description: Another endpoint, whose models and folds are evaluated on this one.
              type: [string, "null"]
              default: null
  folds:
    description: The number of cross-validation folds, stratified by event.
    type: integer
    minimum: 2
    default: 10
  holdout:
    description: One split instead of folds, with this share of the patients as its test set.
    type: [number, "null"]
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: null
  repeats:
    description: How many times cross-validation is repeated, each time with other folds.
    type: integer
    minimum: 1
    default: 1
