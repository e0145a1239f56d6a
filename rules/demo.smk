if DEMO:

    rule draw_demo:
        output:
            STUDY.demo_files,
        log:
            "results/logs/draw_demo.log",
        conda:
            PIXEL_ENV
        resources:
            mem_mb=memory(3000),
            runtime=10,
        params:
            settings=tracked("draw_demo", ["demo", "strips.pyramid"], sheet=demo_sheet(config), **config["demo"]),
        script:
            "../workflow/scripts/draw_demo.py"
