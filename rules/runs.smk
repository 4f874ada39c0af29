# What happens round a run that has work to do: it takes the folder, and leaves a record.

from sitescout.locks import hold_as_run
from sitescout.plan.record import RunRecord

RECORD = RunRecord(PLAN)


onstart:
    try:
        hold_as_run()
    except InputError as error:
        sys.exit(f"{ERROR_PREFIX}{error}")
    RECORD.write("unfinished")


onsuccess:
    RECORD.write("finished")


onerror:
    RECORD.write("failed")
