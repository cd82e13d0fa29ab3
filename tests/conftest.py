import pytest


@pytest.fixture(autouse=True)
def user_cache(tmp_path_factory, monkeypatch, request):
    """No test sees what `tfkeys get` has cached for whoever runs it. The folder is made only when it is used."""
    folder = tmp_path_factory.getbasetemp().resolve() / f"cache-{abs(hash(request.node.nodeid))}"
    monkeypatch.setenv("TFKEYS_CACHE_DIR", str(folder))
    return folder
