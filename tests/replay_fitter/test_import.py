import io

from emlin.client.loong import Fitter
from emlin.client.loong_repository import TeamRepository
from emlin.contracts.loong.values import SCOPE
from emlin.eventlog.transfer import export_log, import_log
from emlin.eventlog.verify import verify_log
from tests.archives import reader_of, stored_log
from tests.loong.toys import upload
from tests.referees import services


async def exported(log, public=False):
    await export_log(log, file := io.BytesIO(), public=public)
    return file.getvalue()


async def test_after_an_import_onto_an_empty_bus_nothing_is_lost_or_repeated_and_fits_go_on(context, settings):
    await import_log(context.log, reader_of(stored_log("loong-1")))
    assert await exported(context.log) == stored_log("loong-1")
    operator = Fitter.for_operator(context.log)

    async with services(settings, "relay", "replay-fitter"):
        await upload(operator, 7)
        refined = await operator.fit("pond")

    assert (refined.fit, refined.refines, refined.report.tables[0].games) == (2, 1, 3)
    assert (await TeamRepository(context.log).load("ada")).collection("pond").fit(1).state == "finished"
    assert verify_log(reader_of(await exported(context.log))).others == {"Loong fits": 3}
    public = await exported(context.log, public=True)
    assert (str(SCOPE).encode() in public, b"sha256:" in public) == (False, False)
