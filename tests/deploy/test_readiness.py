"""What the deployments' health checks say while a part is missing."""

from contextlib import ExitStack

import httpx

from emlin.platform.addresses import with_user
from emlin.platform.bus.accounts import SERVICES_USER
from emlin.platform.local.servers import HOST, free_port
from tests.deploy.files import K8S, objects, values_of
from tests.platform.test_processes import command, probe
from tests.referees import services
from tests.servers import PASSWORD, LocalServers


async def test_the_site_stays_in_the_ingress_while_nats_is_away(settings):
    patches = [each for name in ("every-service", "some-services") for each in objects(read(name))]
    of_web = [each for each in patches if each["metadata"]["name"] in ("any", "web")]
    *_, readiness = (each["httpGet"] for each in values_of("readinessProbe", of_web))
    ports = {"http": settings.web_port, "probes": free_port()}

    with ExitStack() as nats:
        url = with_user(nats.enter_context(LocalServers().nats()), SERVICES_USER, PASSWORD)
        settings = settings.model_copy(update={"nats_url": url})
        async with services(settings, "relay"), command(settings, "serve", "web", probe_port=ports["probes"]):
            await probe(ports["http"], "/api/arenas")
            await probe(ports["probes"], "/readyz", "ok")
            nats.close()
            assert await probe(ports["probes"], "/readyz", "servers: ") == 503

            async with httpx.AsyncClient(trust_env=False) as client:
                assert (await client.get(f"http://{HOST}:{ports['http']}/sign-in")).is_success
                assert (await client.get(f"http://{HOST}:{ports[readiness['port']]}{readiness['path']}")).is_success


def read(name):
    return (K8S / f"base/{name}.yaml").read_text()
