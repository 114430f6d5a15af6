//! Calls kernels for another process, which judges their results.
//!
//! A request on stdin is the name of a kernel on a line, and then a list of tensors. The reply on stdout is a line
//! that says `ok` and then a list, or a line with an error. A list is its length on a line, and for each tensor a
//! line with the element type and the sizes, followed by the elements in little-endian bytes.

mod value;

use std::io::{self, BufRead, Write};

pub use value::Value;

/// A value, or whatever went wrong.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Answers each request with what `call` gives, until stdin ends.
pub fn serve(call: impl Fn(&str, &[Value]) -> Outcome<Vec<Value>>) -> Outcome<()> {
    let (mut requests, mut replies) = (io::stdin().lock(), io::stdout().lock());
    while !requests.fill_buf()?.is_empty() {
        let name = line(&mut requests)?;
        let count: usize = line(&mut requests)?.parse()?;
        let inputs = (0..count).map(|_| Value::read(&mut requests)).collect::<Outcome<Vec<_>>>()?;
        match call(&name, &inputs) {
            Ok(results) => {
                writeln!(replies, "ok\n{}", results.len())?;
                results.iter().try_for_each(|result| result.write(&mut replies))?;
            }
            Err(error) => writeln!(replies, "error: {}", error.to_string().replace('\n', " "))?,
        }
        replies.flush()?;
    }
    Ok(())
}

fn line(from: &mut impl BufRead) -> Outcome<String> {
    Ok(from.lines().next().ok_or("the request ends early")??)
}
