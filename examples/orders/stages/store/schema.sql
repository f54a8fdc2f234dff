create table sales (
  id bigint primary key,
  status text not null,
  total numeric(12, 2) not null,
  placed_at timestamptz not null,
  campaign text
);
