//! A simulated MCP server inside the page, for the lesson on discovery. Its campus is invented.
//!
//! It speaks the stateless revision to the real client, so the messages in the trace are the real protocol's.

use super::{Server, session::STATELESS};
use crate::{
    base::json,
    http::{NetworkError, Request, Response, Transport},
};
use futures::future::{LocalBoxFuture, ready};
use serde_json::{Value, json};

/// No host can have a name under `.invalid`, so this address never leads anywhere real.
pub const URL: &str = "https://campus.invalid/mcp";

const TOOLS_PER_PAGE: usize = 2;
/// It is described, and takes its values, in both languages of the lessons.
const DAYS: [[&str; 2]; 5] = [
    ["Monday", "周一"],
    ["Tuesday", "周二"],
    ["Wednesday", "周三"],
    ["Thursday", "周四"],
    ["Friday", "周五"],
];
const DISHES: [[&str; 2]; 5] = [
    ["Lentil stew", "Roast chicken with rice"],
    ["Mapo tofu", "Fish cakes with peas"],
    ["Mushroom risotto", "Beef noodle soup"],
    ["Falafel wrap", "Pork dumplings"],
    ["Margherita pizza", "Baked salmon"],
];
/// The name, the seats and the days on which the room is free.
const ROOMS: [(&str, u64, &[usize]); 4] = [
    ("Birch 101", 12, &[0, 2, 4]),
    ("Birch 204", 30, &[1, 2]),
    ("Cedar Lab", 24, &[0, 3]),
    ("Main Hall", 180, &[4]),
];
const HOURS: [([&str; 2], &str); 3] = [
    (["library", "图书馆"], "08:00–22:00"),
    (["gym", "体育馆"], "06:30–21:00"),
    (["canteen", "食堂"], "11:00–14:30"),
];

/// The transport to give [`super::connect`] for a server at [`URL`].
pub struct Campus;

pub fn server() -> Server {
    Server {
        name: "campus (simulated)".into(),
        url: URL.into(),
        ..Server::default()
    }
}

impl Transport for Campus {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, NetworkError>> {
        let message: Value = json::parse(&request.body.unwrap_or_default()).unwrap_or_default();
        let (member, value) = match answer(
            message["method"].as_str().unwrap_or_default(),
            &message["params"],
        ) {
            Ok(result) => ("result", result),
            Err((code, words)) => ("error", json!({"code": code, "message": words})),
        };
        let reply = json!({"jsonrpc": "2.0", "id": message["id"], member: value});
        Box::pin(ready(Ok(Response::whole(
            200,
            "application/json",
            reply.to_string(),
        ))))
    }
}

fn answer(method: &str, params: &Value) -> Result<Value, (i32, &'static str)> {
    let mut result = match method {
        "server/discover" => json!({
            "supportedVersions": [STATELESS],
            "capabilities": {"tools": {}},
            "instructions": "A simulated server inside this page. The campus and its data are invented.",
        }),
        "tools/list" => {
            let start = params["cursor"]
                .as_str()
                .map_or(Ok(0), str::parse::<usize>)
                .map_err(|_| (-32602, "Invalid cursor"))?;
            let tools = tools();
            let mut page =
                json!({"tools": tools.iter().skip(start).take(TOOLS_PER_PAGE).collect::<Vec<_>>()});
            if start < tools.len() - TOOLS_PER_PAGE {
                page["nextCursor"] = (start + TOOLS_PER_PAGE).to_string().into();
            }
            page
        }
        "tools/call" => match call(
            params["name"].as_str().unwrap_or_default(),
            &params["arguments"],
        ) {
            Ok(mut output) => {
                output["simulated"] = true.into();
                json!({"content": [{"type": "text", "text": output.to_string()}], "structuredContent": output})
            }
            Err(words) => json!({"content": [{"type": "text", "text": words}], "isError": true}),
        },
        _ => return Err((-32601, "Method not found")),
    };
    result["resultType"] = "complete".into();
    Ok(result)
}

fn tools() -> [Value; 3] {
    let tool = |name: &str, description: &str, required: &str, properties: Value| {
        let schema = json!({"type": "object", "properties": properties, "required": [required]});
        json!({"name": name, "description": description, "inputSchema": schema})
    };
    let day = json!({"type": "string", "enum": DAYS.as_flattened(), "description": "The day of the week."});
    let seats =
        json!({"type": "integer", "description": "The fewest seats that the room must have."});
    let place = json!({"type": "string", "enum": HOURS.map(|(names, _)| names).as_flattened(), "description": "The place on campus."});
    [
        tool(
            "find_free_rooms",
            "Finds the rooms that are free to book on a weekday, on a simulated campus. 查询模拟校园里某一天空闲的空教室。",
            "day",
            json!({"day": day, "seats": seats}),
        ),
        tool(
            "canteen_menu",
            "Gives the lunch menu of the canteen for a weekday, on a simulated campus. 给出模拟校园的食堂某一天的午饭菜单。",
            "day",
            json!({"day": day}),
        ),
        tool(
            "opening_hours",
            "Gives the hours at which the library, the gym or the canteen opens and closes, on a simulated campus. 给出模拟校园各处的开放时间：几点开门、几点关门。",
            "place",
            json!({"place": place}),
        ),
    ]
}

fn call(name: &str, arguments: &Value) -> Result<Value, &'static str> {
    let day = DAYS
        .iter()
        .position(|names| names.iter().any(|name| arguments["day"] == *name))
        .ok_or("The day must be one from Monday to Friday.");
    match name {
        "find_free_rooms" => {
            let day = day?;
            let fewest = arguments["seats"].as_f64().unwrap_or(0.0);
            let free = ROOMS
                .iter()
                .filter(|(_, seats, days)| *seats as f64 >= fewest && days.contains(&day));
            let rooms: Vec<_> = free
                .map(|(room, seats, _)| json!({"room": room, "seats": seats}))
                .collect();
            Ok(json!({"day": arguments["day"], "free_rooms": rooms}))
        }
        "canteen_menu" => day.map(
            |day| json!({"day": arguments["day"], "vegetarian": DISHES[day][0], "main": DISHES[day][1]}),
        ),
        "opening_hours" => {
            let (_, hours) = HOURS
                .iter()
                .find(|(names, _)| names.iter().any(|name| arguments["place"] == *name))
                .ok_or("There is no such place.")?;
            Ok(json!({"place": arguments["place"], "weekdays": hours}))
        }
        _ => Err("There is no such tool."),
    }
}
