# survival.yaml for a GPU. PyPI's torch is a CUDA build even on a login node with no GPU; conda would pick the CPU one.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - safetensors=0.8.0
  - numpy=2.5.4
  - scipy=1.18.1
  - pandas=2.3.3
  - scikit-learn=1.8.0
  - scikit-survival=0.27.0
  - lifelines=0.30.3
  - statsmodels=0.15.0
  - matplotlib-base=3.11.2
  - seaborn-base=0.13.2
  - h5py=3.16.0
  - openpyxl=3.1.5
  - jinja2=3.1.6
  - tqdm=4.70.1
  - pip
  - pip:
      - torch==2.13.0
