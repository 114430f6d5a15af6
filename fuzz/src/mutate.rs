//! Changes kernel text a token at a time, mostly to another of its kind, so that much of it still passes the checks.

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Sets of words, each of which can stand for another.
const KINDS: [&str; 9] = [
    "bool u8 u16 u32 u64 i8 i16 i32 i64 f16 bf16 f32 f64 usize",
    "sum prod max min mean any all argmax argmin tensor",
    "sum_axis max_axis mean_keepdim argmin_axis argmax_keepdim any_axis cumsum softmax log_softmax flip unsqueeze squeeze",
    "abs signum recip sqrt exp ln tanh floor round fract relu is_nan to_bits count_ones leading_zeros t contiguous sum",
    "min max maximum powi powf pow div_euclid rem_euclid saturating_add rotate_left copysign matmul",
    "reshape broadcast permute",
    "+ - * / % & | ^ << >> < > == != && ||",
    "0 1 2 3 4 7 8 16 17 64 255 65536 2147483648 281474976710656 9223372036854775807 18446744073709551615 -1 -2",
    "0.0 1.0 0.5 -1.0 1e30 f32::NAN f32::INFINITY LIMIT",
];

/// What an operand `$` can become. Each `@` is a name or a number from nearby.
const WRAPPERS: [&str; 36] = [
    "($ + @)",
    "($ - @)",
    "($ * @)",
    "($ / @)",
    "($ % @)",
    "(@ - $)",
    "(-$)",
    "($ as usize)",
    "($ as u8 as i64)",
    "($ as f16)",
    "$.min(@)",
    "$.clamp(0, @)",
    "$.flip(0)",
    "$.t()",
    "$.contiguous()",
    "$.cumsum(0)",
    "$.narrow(0, @, @)",
    "$.step_by(-1, @)",
    "$.pad([(@, @)], @)",
    "$.reshape([@, @])",
    "$.map(|v| v * @)",
    "$.get([@]).unwrap_or(@)",
    "$[@]",
    "[$, @]",
    "[$; @]",
    "concat(0, [$, @])",
    "select(@ > @, $, @)",
    "(if @ < @ { $ } else { @ })",
    "sum([@], |k| $)",
    "tensor([@], |i| $)",
    "fold(@, $, |acc, k| acc + @)",
    "fold_while(@, $, |acc| acc < @, |acc, k| acc + @)",
    "scatter_add([@], [@], |n| ([@], $))",
    "{ let mut m = $; for k in 0..2 { m += @; } m }",
    "{ let mut m = $; *m.narrow(0, @, 1) = @; m }",
    "{ let l = [$, @]; tensor(|i| sum(|k| l[[k, i]])) }",
];

/// A mutator for libFuzzer. It leaves some changes, and any text that has no tokens, to libFuzzer's own.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let tokens = str::from_utf8(&data[..size]).ok().and_then(|text| text.parse::<TokenStream>().ok());
    if let Some(tokens) = tokens.filter(|tokens| !tokens.is_empty() && random.u8(..8) > 0) {
        let mut pool = Vec::new();
        flatten(tokens.clone(), &mut pool);
        // Most changes go to the later tokens, which are those of a body, and to those that can be replaced.
        let is_promising = |&at: &usize| is_operand(&pool[at]) || !kinds_of(&pool[at].to_string()).is_empty();
        let [first, tries @ ..] =
            [(); 4].map(|()| random.usize(..pool.len()).max(random.usize(..pool.len())));
        let target = tries.into_iter().find(is_promising).unwrap_or(first);
        let mut mutator = Mutator { target, next: 0, pool, random };
        let text = mutator.stream(tokens).to_string();
        if text.len() <= max_size {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}

fn flatten(tokens: TokenStream, pool: &mut Vec<TokenTree>) {
    for token in tokens {
        pool.push(token.clone());
        if let TokenTree::Group(group) = token {
            flatten(group.stream(), pool);
        }
    }
}

struct Mutator {
    /// Every token, each group before those in it.
    pool: Vec<TokenTree>,
    /// The position in the pool of the token to change, and of the next one.
    target: usize,
    next: usize,
    random: Rng,
}

impl Mutator {
    fn stream(&mut self, tokens: TokenStream) -> TokenStream {
        let mut result = TokenStream::new();
        for token in tokens {
            self.next += 1;
            match token {
                _ if self.next - 1 == self.target => {
                    result.extend(self.change(&token).parse::<TokenStream>())
                }
                TokenTree::Group(group) if self.next <= self.target => {
                    result.extend([TokenTree::from(Group::new(
                        group.delimiter(),
                        self.stream(group.stream()),
                    ))]);
                }
                _ => result.extend([token]),
            }
        }
        result
    }

    fn change(&mut self, token: &TokenTree) -> String {
        let text = token.to_string();
        match (self.random.u8(..16), self.random.choice(kinds_of(&text)), token) {
            (0, ..) => String::new(),
            (1, ..) => format!("{text} {}", self.pool[self.random.usize(..self.pool.len())]),
            (2..12, Some(kind), _) => self.word(kind),
            (2..6, _, TokenTree::Group(group)) => self.group(group.delimiter()),
            (2..6, ..) => self.operand(),
            _ => {
                let wrapper = WRAPPERS[self.random.usize(..WRAPPERS.len())];
                let part = |symbol| match symbol {
                    '$' => text.clone(),
                    '@' => self.operand(),
                    _ => symbol.to_string(),
                };
                let wrapped: String = wrapper.chars().map(part).collect();
                if text.starts_with('{') { format!("{{ {wrapped} }}") } else { wrapped }
            }
        }
    }

    fn word(&mut self, kind: &str) -> String {
        self.random.choice(kind.split(' ').collect::<Vec<_>>()).unwrap_or_default().to_owned()
    }

    fn group(&mut self, delimiter: Delimiter) -> String {
        let is_like =
            |token: &&TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter);
        let groups: Vec<&TokenTree> = self.pool.iter().filter(is_like).collect();
        self.random.choice(groups).map(ToString::to_string).unwrap_or_default()
    }

    fn operand(&mut self) -> String {
        let names = self.pool.iter().filter(|token| is_operand(token));
        let name = self.random.choice(names.collect::<Vec<_>>()).map(ToString::to_string);
        name.filter(|_| self.random.u8(..4) > 0).unwrap_or_else(|| self.word("0 1 2 3 1.0"))
    }
}

fn kinds_of(word: &str) -> Vec<&'static str> {
    KINDS.into_iter().filter(|kind| kind.split(' ').any(|other| other == word)).collect()
}

/// Whether a token is a number, or a name of one letter and any digits, which is likely a variable or a size.
fn is_operand(token: &TokenTree) -> bool {
    let TokenTree::Ident(name) = token else { return matches!(token, TokenTree::Literal(_)) };
    let name = name.to_string();
    name.bytes().skip(1).all(|byte| byte.is_ascii_digit()) && kinds_of(&name).is_empty()
}
