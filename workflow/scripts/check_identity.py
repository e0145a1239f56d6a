from tmasurv.bags.means import core_means
from tmasurv.cores.table import read_core_table
from tmasurv.folders import filling
from tmasurv.identity.check import check_identity
from tmasurv.identity.results import cores_to_check, write_identity
from tmasurv.job import start
from tmasurv.jobs.cores import IdentityJob
from tmasurv.tables import by_stem

job = start(snakemake, IdentityJob)
cores = cores_to_check(read_core_table(snakemake.input.cores))
identity = check_identity(cores, core_means(cores, job.encoder, by_stem(snakemake.input.features)))
with filling(snakemake.output.pictures) as folder:
    write_identity(identity, cores, snakemake.output.verdicts, folder)
