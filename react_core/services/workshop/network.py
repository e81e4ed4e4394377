"""Where the app may listen, and the address at which others find it."""

# not translated: the whole file, which only the terminal hears from

import ipaddress
from urllib.parse import urlsplit

from react_core.common.errors import LabError, one_line


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_listening(host: str, *, workshop: bool) -> None:
    if not workshop and not is_loopback(host):
        raise LabError(
            f"Listening on {one_line(host, 70)} would let anyone who can reach it use your API keys and delete your "
            "runs. Use `react-lab serve --workshop`, which asks for a code, or take the address out of --host and "
            "Streamlit's server.address."
        )


def own_addresses() -> list[str]:
    """This computer's IPv4 addresses, with the likeliest to be on the room's network first. Nothing is sent."""
    import ifaddr

    found = []
    for adapter in ifaddr.get_adapters():
        virtual = adapter.nice_name.lower().startswith(("docker", "br-", "vir", "veth", "vm", "utun", "tun", "hyper-v"))
        for address in (ipaddress.IPv4Address(each.ip) for each in adapter.ips if isinstance(each.ip, str)):
            if not (address.is_loopback or address.is_link_local):
                found.append((virtual, not address.is_private, str(address)))
    return [address for *_, address in sorted(found)]


def web_address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def check_public_url(url: str) -> str:
    """Returns the URL's host."""
    try:
        parts = urlsplit(url)
        bare = parts.port != 0 and not parts.path.strip("/") and not any(mark in url for mark in "@?# ")
        if parts.scheme in ("http", "https") and parts.hostname and bare and url.isprintable():
            return parts.hostname
    except ValueError:
        pass
    raise LabError("--url takes the address that people will open, with no path, such as https://lab.example.org.")
