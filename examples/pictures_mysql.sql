-- The table that each shard of pictures_mysql.c needs.
CREATE TABLE pictures (
    number   BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    -- Compared byte for byte, as it is hashed: "ana", "Ana" and "ana " are three users.
    user_id  VARCHAR(64) COLLATE utf8mb4_nopad_bin NOT NULL CHECK (user_id <> ''),
    title    VARCHAR(255) NOT NULL,
    filename VARCHAR(255) NOT NULL,
    rating   TINYINT NOT NULL CHECK (rating BETWEEN 0 AND 5),
    taken    DATETIME NOT NULL,
    KEY by_author (user_id, taken)
) CHARACTER SET utf8mb4;
