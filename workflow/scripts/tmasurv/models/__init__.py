"""One file for each model, named after it, with its `SPEC`. Nothing else lists the models.

Planning imports all of these files, so each imports torch, scikit-learn or lifelines only inside its functions.
"""
