# shellcheck shell=bash
# Installs the real servers and site generators that the browser tests use. Source .dev/install.sh first.

MCP_EVERYTHING_VERSION=2026.8.31
MCP_PYTHON_VERSION=2.4.1
OPENSEARCH_VERSION=3.5
MDBOOK_VERSION=0.5.2
MKDOCS_MATERIAL_VERSION=9.7.6
VITEPRESS_VERSION=1.6.4

# One MCP server of the handshake revisions (TypeScript), and one of the stateless revision (Python).
need_mcp_servers() {
  need_node
  local folder=$CACHE/mcp-everything-$MCP_EVERYTHING_VERSION
  if [[ ! -f $folder/.complete ]]; then
    say "Installing the MCP reference server from npm"
    mkdir -p "$folder"
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error \
      "@modelcontextprotocol/server-everything@$MCP_EVERYTHING_VERSION" >&2 ||
      fail "npm could not install the MCP reference server. Check the network."
    touch "$folder/.complete"
  fi
  export MCP_EVERYTHING=$folder/node_modules/@modelcontextprotocol/server-everything

  folder=$CACHE/mcp-python-$MCP_PYTHON_VERSION
  if [[ ! -f $folder/.complete ]]; then
    say "Installing the Python MCP server from PyPI"
    rm -rf "$folder"
    if ! { python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' && python3 -m venv "$folder"; } >/dev/null 2>&1; then
      conda_env python 'python=3.12' pip || fail "Python 3.10 or later is needed, with venv. Install it, or micromamba."
      "$CACHE/python/bin/python" -m venv --clear "$folder"
    fi
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check "mcp==$MCP_PYTHON_VERSION" uvicorn >&2 ||
      fail "pip could not install mcp $MCP_PYTHON_VERSION. Check the network."
    touch "$folder/.complete"
  fi
  export MCP_PYTHON=$folder/bin/python
}

# Set OPENSEARCH_HOME (and OPENSEARCH_JAVA_HOME, unless it bundles a JDK) to use an OpenSearch of your own.
need_opensearch() {
  [[ -x ${OPENSEARCH_HOME:-}/bin/opensearch ]] && return
  conda_env "opensearch-$OPENSEARCH_VERSION" "opensearch=$OPENSEARCH_VERSION" ||
    fail "OpenSearch is needed. Install micromamba, or unpack OpenSearch and set OPENSEARCH_HOME to its folder."
  export OPENSEARCH_HOME=$CACHE/opensearch-$OPENSEARCH_VERSION/libexec/opensearch
  export OPENSEARCH_JAVA_HOME=$CACHE/opensearch-$OPENSEARCH_VERSION/lib/jvm
  mkdir -p "$OPENSEARCH_HOME/plugins" "$OPENSEARCH_HOME/logs"
}

need_site_generators() {
  need_node
  local folder=$CACHE/vitepress-$VITEPRESS_VERSION
  if [[ ! -f $folder/.complete ]]; then
    say "Installing VitePress from npm"
    mkdir -p "$folder"
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error "vitepress@$VITEPRESS_VERSION" >&2 ||
      fail "npm could not install VitePress. Check the network."
    touch "$folder/.complete"
  fi
  export VITEPRESS_MODULES=$folder/node_modules

  folder=generators-$MDBOOK_VERSION-$MKDOCS_MATERIAL_VERSION
  if conda_env "$folder" "mdbook=$MDBOOK_VERSION" "mkdocs-material=$MKDOCS_MATERIAL_VERSION" 'python=3.12'; then
    export MDBOOK=$CACHE/$folder/bin/mdbook MKDOCS=$CACHE/$folder/bin/mkdocs
  else
    { have mdbook && have mkdocs; } || fail "mdBook and MkDocs Material are needed. Install them, or micromamba."
    export MDBOOK=mdbook MKDOCS=mkdocs
  fi
}
