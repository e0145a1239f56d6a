"""Which columns of the clinical table the `analysis` settings name. Imported while the workflow is parsed."""

from tmasurv.settings import Analysis


def analysis_columns(analysis: Analysis) -> list[str]:
    """Every column that the analyses read, apart from the covariates that they do not name."""
    variables, readers = analysis.variables, analysis.readers
    names = [
        *variables,
        *(analysis.multivariable or []),
        *(analysis.subgroups or []),
        *analysis.batches,
        *readers.morphology,
    ]
    columns = [analysis.variable(name).column or name for name in names]
    return list(dict.fromkeys([*columns, *readers.columns]))


def label_columns(analysis: Analysis) -> list[str]:
    """The columns that may mix numbers and words, such as a reader's 1, 2 and "not evaluable"."""
    return list(dict.fromkeys([*analysis.batches, *analysis.readers.columns]))
