# Downloads. They go to the snapshot store, which is no rule's output, so Snakemake never deletes it.

from dataclasses import asdict

from sitescout.plan.fetches import order_for, store_of, whole_urls

# Not params, which Snakemake records: a change must rerun nothing, and a url may hold a token.
config = config | {"fetch": PLAN.project.fetch.model_dump(), "urls": whole_urls(PLAN)}


def fetch_order(wildcards):
    return order_for(PLAN, wildcards.city, wildcards.name, wildcards.edition, wildcards.part)


rule fetch:
    """The receipt of a snapshot, which is fetched only if the store lacks it."""
    input:
        area=lambda w: PLAN.standard(w.city, "boundary") if fetch_order(w).clipped else [],
    output:
        "results/{city}/fetched/{edition}/{name}/{part}.json",
    wildcard_constraints:
        name=NAME_PATTERN,
        part=r"\d+(-join)?",
    # The client retries what may pass. A second try of the job would repeat a refused key.
    retries: 0
    localrule: True
    params:
        order=lambda wildcards: asdict(fetch_order(wildcards)),
        # Two stores hold different days' data, so projects share cached results only with a store.
        store=str(store_of(PLAN).root),
        code=code("fetch"),
    script:
        "../scripts/fetch.py"
