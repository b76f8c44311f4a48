//! Well-known servers, and the switch that lets a page reach each.

use super::{Api, ServerKind};
use crate::{base::phrase::Phrase, http::origin_of};

pub struct Provider {
    pub name: &'static str,
    pub base_url: &'static str,
    pub needs_key: bool,
}

const fn hosted(name: &'static str, base_url: &'static str) -> Provider {
    Provider {
        name,
        base_url,
        needs_key: true,
    }
}

const fn local(name: &'static str, base_url: &'static str) -> Provider {
    Provider {
        name,
        base_url,
        needs_key: false,
    }
}

pub const OPENROUTER: &str = "https://openrouter.ai/api/v1";

pub const PROVIDERS: [Provider; 17] = [
    local("Ollama", "http://localhost:11434/v1"),
    local("LM Studio", "http://localhost:1234/v1"),
    local("llama.cpp", "http://127.0.0.1:8080/v1"),
    local("vLLM", "http://localhost:8000/v1"),
    hosted("OpenAI", "https://api.openai.com/v1"),
    hosted("Azure OpenAI", "https://NAME.openai.azure.com/openai/v1"),
    hosted("OpenRouter", OPENROUTER),
    hosted("DeepSeek", "https://api.deepseek.com"),
    hosted(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
    ),
    hosted("Groq", "https://api.groq.com/openai/v1"),
    hosted(
        "Qwen (DashScope)",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    ),
    hosted(
        "通义千问（中国）",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
    ),
    hosted("Anthropic", "https://api.anthropic.com/v1"),
    hosted("Mistral", "https://api.mistral.ai/v1"),
    hosted("Moonshot (Kimi)", "https://api.moonshot.cn/v1"),
    hosted("Zhipu (GLM)", "https://open.bigmodel.cn/api/paas/v4"),
    hosted("SiliconFlow", "https://api.siliconflow.cn/v1"),
];

impl Provider {
    pub fn at(base_url: &str) -> Option<&'static Self> {
        let origin = origin_of(base_url)?;
        // llama.cpp is moving to this port.
        let origin = origin.replace("//127.0.0.1:9931", "//127.0.0.1:8080");
        let is_azure = |provider: &Self| {
            provider.base_url.contains(".azure.com") && origin.ends_with(".azure.com")
        };
        PROVIDERS.iter().find(|provider| {
            origin_of(provider.base_url).as_ref() == Some(&origin) || is_azure(provider)
        })
    }

    /// OpenAI's newest models can reason and call tools at once only in the Responses format.
    pub fn api(&self) -> Api {
        match self.name {
            "OpenAI" | "Azure OpenAI" => Api::Responses,
            _ => Api::Chat,
        }
    }

    pub(super) fn kind(&self) -> Option<ServerKind> {
        match self.name {
            "Ollama" => Some(ServerKind::Ollama),
            "LM Studio" => Some(ServerKind::LmStudio),
            "llama.cpp" => Some(ServerKind::LlamaCpp),
            "vLLM" => Some(ServerKind::Vllm),
            _ => None,
        }
    }

    /// Without these it answers no page.
    pub(super) fn headers(&self) -> &'static [(&'static str, &'static str)] {
        match self.name {
            "Anthropic" => &[
                ("anthropic-dangerous-direct-browser-access", "true"),
                ("anthropic-version", "2023-06-01"),
            ],
            _ => &[],
        }
    }

    /// What a person must do before a page can use this provider.
    pub fn advice(&self) -> Option<Phrase> {
        Some(match self.name {
            "Ollama" => {
                phrase!(
                    "Start Ollama. Unless this page is on localhost, set OLLAMA_ORIGINS to this page’s origin."
                )
            }
            "LM Studio" => {
                phrase!("Switch on “Enable CORS” in LM Studio, or run: lms server start --cors")
            }
            "llama.cpp" => phrase!(
                "Start llama-server with --jinja, so that it can call tools. Its port is 8080, or 9931 in newer builds."
            ),
            "Moonshot (Kimi)" => phrase!(
                "With a key from outside China, use {url}.",
                url = "https://api.moonshot.ai/v1"
            ),
            "Zhipu (GLM)" => phrase!(
                "With a key from outside China, use {url}.",
                url = "https://api.z.ai/api/paas/v4"
            ),
            "SiliconFlow" => phrase!(
                "With a key from outside China, use {url}.",
                url = "https://api.siliconflow.com/v1"
            ),
            "vLLM" => {
                phrase!(
                    "Start vLLM with --enable-auto-tool-choice --tool-call-parser NAME, so that it can call tools."
                )
            }
            "Azure OpenAI" => phrase!(
                "Replace NAME with your resource, and give the deployment’s name as the model."
            ),
            _ if self.base_url.contains("dashscope") => {
                phrase!("The URL must be that of the key’s region.")
            }
            _ => return None,
        })
    }
}
