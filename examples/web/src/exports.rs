//! What JavaScript calls. Only numbers can cross, so text and saves go both ways through one buffer.

use std::cell::RefCell;

use crate::App;

thread_local! {
    static APP: RefCell<App> = RefCell::default();
    static TEXT: RefCell<Vec<u8>> = RefCell::default();
}

/// Gives `work` the buffer's bytes, leaves its answer or its error there, and says which it was.
fn call<E: ToString>(work: impl FnOnce(&mut App, &[u8]) -> Result<String, E>) -> bool {
    let argument = TEXT.take();
    let answer = APP.with_borrow_mut(|app| work(app, &argument));
    let is_ok = answer.is_ok();
    TEXT.set(answer.unwrap_or_else(|error| error.to_string()).into());
    is_ok
}

/// Sets the buffer's length, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn text_buffer(length: usize) -> *mut u8 {
    TEXT.with_borrow_mut(|text| {
        text.resize(length, 0);
        text.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn text_length() -> usize {
    TEXT.with_borrow(Vec::len)
}

#[unsafe(no_mangle)]
extern "C" fn update(dt: f32) {
    APP.with_borrow_mut(|app| app.world.update(dt));
}

#[unsafe(no_mangle)]
extern "C" fn restart() {
    APP.set(App::default());
}

#[unsafe(no_mangle)]
extern "C" fn picture() -> bool {
    call::<String>(|app, _| Ok(app.picture()))
}

#[unsafe(no_mangle)]
extern "C" fn fingerprint() -> bool {
    call(|app, _| app.fingerprint())
}

#[unsafe(no_mangle)]
extern "C" fn build() -> bool {
    call(|app, plot| {
        let plot = String::from_utf8_lossy(plot);
        app.build(&plot).map(|()| format!("Built on {plot}"))
    })
}

#[unsafe(no_mangle)]
extern "C" fn undo() -> bool {
    call(|app, _| app.undo().map(|()| "Undone".into()))
}

#[unsafe(no_mangle)]
extern "C" fn save() -> bool {
    call(|app, _| ecs_scene::SceneExt::to_json(&app.world))
}

#[unsafe(no_mangle)]
extern "C" fn restore() -> bool {
    call(|app, save| app.restore(save).map(|()| "Restored".into()))
}
